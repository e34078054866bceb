//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"sigs.k8s.io/yaml"
)

// compareWithHelm times the check of a chart's values beside `helm template`, each as a whole process with its workers.
func compareWithHelm(args []string) error {
	flags := flag.NewFlagSet("helm", flag.ExitOnError)
	binary := flags.String("binary", "bin/helm-affinity", "the program to time")
	helm := flags.String("helm", "helm", "its peer")
	runs := flags.Int("runs", 7, "how often to run each")
	if err := flags.Parse(args); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "chart\tvalues\tfindings\thelm-affinity: CPU\twall\tpeak\thelm template: CPU\twall\tpeak\ttimes the CPU")
	for _, chart := range flags.Args() {
		loads, err := valuesFor(chart, scratch)
		if err != nil {
			return err
		}
		for _, load := range loads {
			// Helm would fetch a schema that refers to a URL.
			given := []string{chart, "-f", load.path, "--skip-schema-validation"}
			costs, err := interleave(*runs, slices.Concat([]string{*binary, "check"}, given), slices.Concat([]string{*helm, "template"}, given))
			if err != nil {
				return err
			}
			findings, err := countFindings(*binary, given)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%.2f\n", filepath.Base(chart), load.name, findings, costs[0], costs[1], costs[0].cpu.Seconds()/costs[1].cpu.Seconds())
		}
	}
	return table.Flush()
}

// countFindings shows whether a load is as clean as it is meant to be: each error or warning may cost renders.
func countFindings(binary string, args []string) (count int, err error) {
	output, runErr := exec.Command(binary, append([]string{"check", "-o", "json"}, args...)...).Output()
	var report struct{ Findings []struct{ Severity string } }
	if err := json.Unmarshal(output, &report); err != nil {
		return 0, cmp.Or(runErr, err)
	}
	for _, f := range report.Findings {
		if f.Severity != "note" {
			count++
		}
	}
	return count, nil
}

// valuesFor gives a file of a usual size, the same with five misspelt keys, and a copy of all the chart's defaults.
func valuesFor(chart, scratch string) ([]load, error) {
	all := load{name: "all its defaults", path: filepath.Join(chart, "values.yaml")}
	data, err := os.ReadFile(all.path)
	if err != nil {
		return nil, err
	}
	var defaults map[string]any
	if err := yaml.Unmarshal(data, &defaults); err != nil {
		return nil, fmt.Errorf("%s: %w", all.path, err)
	}
	const keys = 30
	found, loads := scalarsOf(nil, defaults), []load{{name: "30 keys"}, {name: "30 keys, 5 slips"}}
	for i, slips := range []int{0, 5} {
		values, count := map[string]any{}, min(keys, len(found))
		for n := range count {
			s := found[n*len(found)/count]
			if n%max(count/5, 1) == 0 && slips > 0 {
				s.path, slips = slices.Clone(s.path), slips-1
				s.path[len(s.path)-1] += "x"
			}
			s.putIn(values)
		}
		loads[i].path = filepath.Join(scratch, fmt.Sprintf("%d.yaml", i))
		if data, err = yaml.Marshal(values); err != nil {
			return nil, err
		}
		if err := os.WriteFile(loads[i].path, data, 0o600); err != nil {
			return nil, err
		}
	}
	return append(loads, all), nil
}

// scalar is another value for one of a chart's defaults.
type scalar struct {
	path  []string
	value any
}

// scalarsOf changes the numbers and the names, with which a chart still renders.
func scalarsOf(path []string, values map[string]any) (found []scalar) {
	for _, key := range slices.Sorted(maps.Keys(values)) {
		switch value := values[key].(type) {
		case map[string]any:
			found = append(found, scalarsOf(append(slices.Clip(path), key), value)...)
		case float64:
			if value > 0 { // A zero often means that something is off.
				found = append(found, scalar{append(slices.Clip(path), key), value + 1})
			}
		case string:
			if slices.ContainsFunc([]string{"name", "path", "class"}, func(end string) bool { return strings.HasSuffix(strings.ToLower(key), end) }) {
				found = append(found, scalar{append(slices.Clip(path), key), value + "x"})
			}
		}
	}
	return found
}

func (s scalar) putIn(values map[string]any) {
	for _, key := range s.path[:len(s.path)-1] {
		below, found := values[key].(map[string]any)
		if !found {
			below = map[string]any{}
			values[key] = below
		}
		values = below
	}
	values[s.path[len(s.path)-1]] = s.value
}
