package flow_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

var (
	chartsFlag = flag.String("charts", "", "a folder of charts for TestSweep and BenchmarkCharts")
	halfFlag   = flag.Int("half", -1, "take only the charts at even (0) or odd (1) positions")
	randomFlag = flag.Int("templates", 300, "how many random templates to try")
	closedFlag = flag.Bool("closed", false, "also confirm the keys whose reads are all under conditions that do not hold")
	onlyFlag   = flag.String("only", "", "take only the charts whose names match this glob")
)

func eachChart(tb testing.TB, f func(name string, chart *render.Chart)) {
	if *chartsFlag == "" {
		tb.Skip("needs -charts")
	}
	entries, err := os.ReadDir(*chartsFlag)
	if err != nil {
		tb.Fatal(err)
	}
	for i, entry := range entries {
		if wanted, _ := filepath.Match(*onlyFlag, entry.Name()); *halfFlag >= 0 && i%2 != *halfFlag || *onlyFlag != "" && !wanted {
			continue
		}
		if chart, err := render.Load(os.DirFS(*chartsFlag), entry.Name(), entry.Name(), func(string) bool { return true }); err == nil {
			f(entry.Name(), chart)
		}
	}
}

// TestSweep holds the index to real renders: a key that it calls unread must change no output.
// It also counts what it makes of planted slips.
func TestSweep(t *testing.T) {
	counts := map[string]int{}
	eachChart(t, func(name string, chart *render.Chart) {
		counts["charts"]++
		s := sweep{t, name, chart, counts}
		if doubt := flow.New(chart, nil).Doubt(nil); doubt != "" {
			t.Logf("%s: %s", name, doubt)
		}
		s.confirm("defaults", nil, chart.Defaults())
		if !*closedFlag {
			s.confirm("defaults, switched on", switchedOn(chart.Defaults()), chart.Defaults())
		}
		files, _ := filepath.Glob(filepath.Join(*chartsFlag, name, "ci", "*.yaml"))
		for _, file := range files {
			var given render.Values
			if data, err := os.ReadFile(file); err == nil && yaml.Unmarshal(data, &given) == nil {
				s.confirm("ci", given, given)
			}
		}
		s.plantSlips()
	})
	for _, what := range slices.Sorted(maps.Keys(counts)) {
		t.Logf("%7d %s", counts[what], what)
	}
}

type sweep struct {
	*testing.T
	name   string
	chart  *render.Chart
	counts map[string]int
}

// confirm changes the keys that are unread, and those whose reads all stand under a condition that does not hold.
func (s sweep) confirm(what string, given, keys render.Values) {
	ix, suspects := flow.New(s.chart, given), map[string][]leaf{}
	values := ix.Values(given)
	isOpen := func(r flow.Read) bool { return r.Happens(values) != flow.No }
	for _, l := range leaves(nil, keys) {
		s.counts[what+": keys"]++
		switch kind := ix.Use(l.path).Kind; {
		case kind == flow.Unread:
			suspects["unread"] = append(suspects["unread"], l)
		case kind == flow.Named && *closedFlag && !ix.HasRead(l.path, isOpen) && !slices.ContainsFunc(ix.ReadsBelow(l.path), isOpen):
			suspects["closed"] = append(suspects["closed"], l)
		}
	}
	if len(suspects) == 0 {
		return
	}
	base := s.lines(given)
	for verdict, keys := range suspects {
		if s.counts[what+": "+verdict] += len(keys); base == nil {
			continue
		}
		s.counts[what+": "+verdict+", and rendered with another value"] += len(keys)
		for _, l := range s.withEffect(given, base, keys) {
			s.Errorf("%s (%s): %s is called %s, but changes the output", s.name, what, l.path, verdict)
		}
	}
}

func (s sweep) withEffect(given render.Values, base map[string]int, suspects []leaf) []leaf {
	changed := given
	for _, l := range suspects {
		changed = render.Merge(changed, valuesWith(l.path, other(l.value)))
	}
	if !s.differs(given, base, changed) {
		return nil
	}
	if len(suspects) == 1 {
		return suspects
	}
	half := len(suspects) / 2
	return append(s.withEffect(given, base, suspects[:half]), s.withEffect(given, base, suspects[half:])...)
}

// differs leaves out the lines that are random, or follow the clock.
func (s sweep) differs(given render.Values, base map[string]int, changed render.Values) bool {
	after := s.lines(changed)
	if maps.Equal(base, after) {
		return false
	}
	again, balance := s.lines(given), 0
	for line, n := range base {
		if balance += n; again[line] == n && after[line] != n {
			return true
		}
	}
	for _, n := range after {
		balance -= n
	}
	return balance != 0
}

func (s sweep) lines(given render.Values) map[string]int {
	out, err := s.chart.Render(given, install)
	if err != nil {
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

// plantSlips misspells and moves declared keys that templates name. One that is found must be unread at the slip's full path.
func (s sweep) plantSlips() {
	ix, defaults, random := flow.New(s.chart, nil), s.chart.Defaults(), rand.New(rand.NewPCG(1, uint64(len(s.name))))
	named := leaves(nil, defaults)
	declared := map[string]bool{}
	for _, l := range leaves(nil, defaults) {
		for n := range l.path {
			declared[l.path[:n+1].String()] = true
		}
	}
	named = slices.DeleteFunc(named, func(l leaf) bool { kind := ix.Use(l.path).Kind; return kind != flow.Named && kind != flow.OnlyTested })
	plant := func(what string, path manifest.Path) {
		if declared[path.String()] {
			return
		}
		use := ix.Use(path)
		outcome := kindNames[use.Kind]
		if use.Kind != flow.Unread && use.Kind != flow.Named && len(use.By) == 0 {
			outcome += " at the root"
		}
		if use.Kind != flow.Unread {
			s.Logf("%s: the slip %s is %s (%s)", s.name, path, outcome, use.By)
		}
		s.counts["slips"]++
		s.counts["slips: "+outcome]++
		s.counts[fmt.Sprintf("slips (%s): unread %t", what, use.Kind == flow.Unread)]++
	}
	for range min(len(named), 4) {
		l := named[random.IntN(len(named))]
		typo, at := slices.Clone(l.path), random.IntN(len(l.path))
		if word := typo[at].Key; len(word) > 2 {
			cut := random.IntN(len(word))
			typo[at].Key = word[:cut] + word[cut+1:]
			plant("typo", typo)
		}
		if n := len(l.path); n > 1 {
			plant("level", l.path[:n-2].Key(l.path.LastKey()))
		} else if host := named[random.IntN(len(named))].path; len(host) > 1 {
			plant("level", host[:1].Join(l.path))
		}
		if slices.ContainsFunc(s.chart.Scopes()[1:], func(sub render.Scope) bool { return sub.Keys[0] == l.path[0].Key }) && len(l.path) > 1 {
			plant("no subchart name", l.path[1:])
		}
	}
}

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

func valuesWith(path manifest.Path, value any) render.Values {
	if len(path) > 1 {
		value = valuesWith(path[1:], value)
	}
	return render.Values{path[0].Key: value}
}

func other(value any) any {
	switch value := value.(type) {
	case bool:
		return !value
	case float64:
		return value + 1
	case render.Values:
		return render.Values{"changed": "changed"}
	case []any:
		return append(slices.Clone(value), "changed")
	}
	return fmt.Sprint(value, "changed")
}

// switchedOn opens branches that the defaults leave closed.
func switchedOn(defaults render.Values) (given render.Values) {
	for _, l := range leaves(nil, defaults) {
		if last := l.path.LastKey(); l.value == false && (last == "enabled" || last == "create") {
			given = render.Merge(given, valuesWith(l.path, true))
		}
	}
	return given
}

// BenchmarkCharts sets the whole index, and HasRead for ten keys, beside a render.
func BenchmarkCharts(b *testing.B) {
	eachChart(b, func(name string, chart *render.Chart) { benchmark(b, name+"/", chart) })
}

func TestSweepSeesAChangeAmongRandomLines(t *testing.T) {
	s, given := sweep{chart: load(t, "a: {{ .Values.a }}\nr: {{ randAlpha 20 }}")}, valuesOf(t, "{a: 1, b: 2}")
	expect(t, fmt.Sprint(s.withEffect(given, s.lines(given), leaves(nil, given))), fmt.Sprint(leaves(nil, given)[:1]))
}
