// Command generate writes the schema package's tables, kinds.txt and fields.txt,
// from the OpenAPI in the k8s.io/kubernetes module of each supported release.
package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// releases are consecutive, oldest first. schema.Oldest and schema.Newest must match.
func releases() []string {
	return []string{
		"v1.28.4", "v1.29.6", "v1.30.14", "v1.31.14", "v1.32.13",
		"v1.33.13", "v1.34.4", "v1.35.12", "v1.36.8", "v1.37.3",
	}
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run() error {
	var all []*release
	for _, version := range releases() {
		r, err := readRelease(version)
		if err != nil {
			return fmt.Errorf("kubernetes %s: %w", version, err)
		}
		all = append(all, r)
	}
	kinds, fields := table{}, table{}
	required := requiredFields(all)
	for _, r := range all {
		r.addKinds(kinds)
		r.addFields(fields, required)
	}
	oldest, newest := all[0].minor, all[len(all)-1].minor
	if err := writeLines("kinds.txt", append(kinds.lines(oldest, newest), longRemovedKinds()...)); err != nil {
		return err
	}
	return writeLines("fields.txt", fields.lines(oldest, newest))
}

// row is a line of a table without its versions.
type row struct{ key, name, value string }

// table holds the minor versions, in order, at which each row holds.
type table map[row][]int

func (t table) add(r row, minor int) { t[r] = append(t[r], minor) }

// lines gives a line for each row and unbroken run of versions. A run is written "from-until",
// without the version "until", and an end that lies outside the releases is left out.
func (t table) lines(oldest, newest int) []string {
	var lines []string
	for r := range maps.Keys(t) {
		for minors := t[r]; len(minors) > 0; {
			length := 1
			for length < len(minors) && minors[length] == minors[0]+length {
				length++
			}
			span := bound(minors[0], oldest) + "-" + bound(minors[0]+length, newest+1)
			lines = append(lines, strings.Join([]string{r.key, r.name, span, r.value}, " "))
			minors = minors[length:]
		}
	}
	return lines
}

func bound(minor, open int) string {
	if minor == open {
		return ""
	}
	return fmt.Sprint(minor)
}

// writeLines sorts the lines, since the schema package finds them by bisection.
func writeLines(path string, lines []string) error {
	slices.Sort(lines)
	return os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o600)
}
