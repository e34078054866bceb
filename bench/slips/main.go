// Command slips measures the rule about unused values on a folder of charts. It plants seeded slips in real keys and
// counts those that are found, and lists every finding on the charts' ci/ files. Renders decide what has an effect.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/rules"
	"github.com/helm-affinity/helm-affinity/values"
)

const unusedValue = "unused-value"

func main() {
	half := flag.Int("half", -1, "take only the charts at even (0) or odd (1) positions")
	only := flag.String("only", "*", "take only the charts whose names match this glob")
	steps := flag.String("steps", "slips,ci,defaults", "what to measure; defaults gives each chart its own values.yaml")
	flag.Parse()
	log.SetOutput(io.Discard) // Helm warns there.
	if err := run(flag.Arg(0), *half, *only, strings.Split(*steps, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "slips:", err)
		os.Exit(1)
	}
}

func run(folder string, half int, only string, steps []string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("name a folder of charts: %w", err)
	}
	counts := map[string]int{}
	for i, entry := range entries {
		if wanted, _ := filepath.Match(only, entry.Name()); !wanted || half >= 0 && i%2 != half {
			continue
		}
		loaded, err := render.Load(os.DirFS(folder), entry.Name(), entry.Name(), func(string) bool { return true })
		if err != nil {
			counts["charts that do not load"]++
			continue
		}
		c := chart{loaded, filepath.Join(folder, entry.Name()), counts}
		if slices.Contains(steps, "slips") {
			c.plantSlips()
		}
		if slices.Contains(steps, "ci") {
			c.listFindings("ci", c.ciFiles()...)
		}
		if slices.Contains(steps, "defaults") {
			c.listFindings("defaults", filepath.Join(c.folder, "values.yaml"))
		}
	}
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%7d %s\n", counts[what], what)
	}
	if counts[falseAlarms] > 0 {
		return errors.New("a key that the chart reads was called unused")
	}
	return nil
}

const falseAlarms = "keys called unused that have an effect"

// chart is one of the folder, with the counts of all.
type chart struct {
	*render.Chart
	folder string
	counts map[string]int
}

func (c chart) ciFiles() []string {
	files, _ := filepath.Glob(filepath.Join(c.folder, "ci", "*.yaml"))
	return files
}

func readValues(file string) (data []byte, given render.Values, err error) {
	if data, err = os.ReadFile(file); err == nil {
		err = yaml.Unmarshal(data, &given)
	}
	return data, given, err
}

// check gives the findings on a file, and its values if a fix has changed them.
func (c chart) check(name string, data []byte, level rules.FixLevel) (_ []rules.Finding, fixed render.Values, _ error) {
	result, err := values.Check(values.Release{Chart: c.folder, Files: []rules.Source{{Name: name, Data: data}}}, rules.Options{Fix: level})
	if err != nil {
		return nil, nil, err
	}
	for _, change := range result.Changes {
		err = yaml.Unmarshal(change.After, &fixed)
	}
	return result.Findings, fixed, err
}

// listFindings prints what the rule says of some files, and gives each key that it names another value in a render.
func (c chart) listFindings(step string, files ...string) {
	for _, file := range files {
		data, given, err := readValues(file)
		if err != nil {
			continue
		}
		findings, _, err := c.check(file, data, rules.FixNone)
		if err != nil {
			c.counts[step+": files that cannot be checked"]++
			continue
		}
		c.counts[step+": files"]++
		for _, f := range findings {
			isUmbrella := f.File != file
			if f.Rule != unusedValue || isUmbrella && step == "ci" {
				continue
			}
			c.counts[fmt.Sprintf("%s: findings (%s)", step, f.Severity)]++
			fmt.Printf("%s %s:%d: %s: %s. %s\n", step, f.File, f.Line, f.Severity, f.Message, f.Advice)
			if f.Severity != rules.Note {
				c.verify(given, f.Path)
			}
		}
	}
}

func (c chart) verify(given render.Values, path string) {
	named := slices.DeleteFunc(leaves(nil, render.Merge(c.Defaults(), given)), func(l leaf) bool { return !isAtOrBelow(l.path.String(), path) })
	if len(named) == 0 {
		c.counts["keys in a list, which are not rendered with another value"]++
	} else if len(newOracle(c.Chart, given).withoutEffect(named)) < len(named) {
		c.counts[falseAlarms]++
		fmt.Printf("  but %s has an effect\n", path)
	}
}

func isAtOrBelow(path, above string) bool {
	rest, found := strings.CutPrefix(path, above)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
