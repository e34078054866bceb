package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// leaf is a key with no keys below it.
type leaf struct {
	path  manifest.Path
	value any
}

func leaves(path manifest.Path, values render.Values) (found []leaf) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if below, ok := values[name].(render.Values); ok && len(below) > 0 {
			found = append(found, leaves(path.Key(name), below)...)
		} else {
			found = append(found, leaf{path.Key(name), values[name]})
		}
	}
	return found
}

// withChanged gives the values with another value at each leaf.
func withChanged(values render.Values, changed []leaf) render.Values {
	for _, l := range changed {
		value := another(l.value)
		for _, step := range slices.Backward(l.path[1:]) {
			value = render.Values{step.Key: value}
		}
		values = render.Merge(values, render.Values{l.path[0].Key: value})
	}
	return values
}

func another(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	case render.Values:
		return render.Values{"changed": "changed"}
	case []any:
		return append(slices.Clone(value), "changed")
	case nil:
		return "changed"
	}
	return fmt.Sprint(value, "changed")
}

// oracle tells by renders alone which keys have an effect. It shares no code with the checker's own comparison.
type oracle struct {
	chart *render.Chart
	given render.Values
	// base counts the lines of the output, and is nil if there is none.
	base map[string]int
}

func newOracle(chart *render.Chart, given render.Values) oracle {
	o := oracle{chart: chart, given: given}
	o.base = o.lines(given)
	return o
}

func (o oracle) withoutEffect(keys []leaf) []leaf {
	switch {
	case len(keys) == 0 || !o.differs(o.lines(withChanged(o.given, keys))):
		return keys
	case len(keys) == 1:
		return nil
	default:
		return slices.Concat(o.withoutEffect(keys[:len(keys)/2]), o.withoutEffect(keys[len(keys)/2:]))
	}
}

// differs leaves out the lines that are random, or follow the clock.
func (o oracle) differs(after map[string]int) bool {
	if after == nil || maps.Equal(o.base, after) {
		return after == nil
	}
	again, balance := o.lines(o.given), 0
	for line, n := range o.base {
		if balance += n; again[line] == n && after[line] != n {
			return true
		}
	}
	for _, n := range after {
		balance -= n
	}
	return balance != 0
}

func (o oracle) lines(given render.Values) map[string]int {
	out, err := o.chart.Render(given, render.Install{
		KubeVersion: fmt.Sprintf("v1.%d.0", int(schema.Newest)), AssumedVersion: true, APIVersions: schema.Served(schema.Newest), OnServer: true,
	})
	if err != nil || len(out.Violations) > 0 {
		return nil
	}
	lines := map[string]int{}
	for _, m := range out.Manifests {
		for line := range strings.Lines(m.Text) {
			lines[line]++
		}
	}
	return lines
}
