package fixtest

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/testblock"
)

// trial is one repository, before and after its damage. All of it follows from the seed.
type trial struct {
	*world
	seed               int
	setup, kind, place string
	valid, damaged     folder
}

// newTrial chooses the kind of damage first, so that those with few places are as frequent as the others.
func newTrial(seed int) trial {
	r, all, kinds := rand.New(rand.NewPCG(uint64(seed), 3)), setups(), damages()
	s := all[seed%len(all)]
	newWorld := func() *world {
		g := &maker{testblock.Maker{Rand: r}, &world{files: map[string]func(*writer) string{}}}
		s.make(g)
		return g.world
	}
	kind := kinds[r.IntN(len(kinds))]
	for misfits := 0; ; {
		w := newWorld()
		if !w.admits(kind) {
			// Another chart may admit it, unless the set-up has only one.
			if misfits++; misfits%20 == 0 {
				kind = kinds[r.IntN(len(kinds))]
			}
			continue
		}
		valid, l := w.write(r), w.layers[r.IntN(len(w.layers))]
		if path := w.damage(l, kind, r); path != nil {
			return trial{w, seed, s.name, kind.Name, l.name + ", at " + strings.TrimPrefix(path.String(), "document."), valid, w.write(r)}
		}
	}
}

type outcome int

const (
	restored outcome = iota
	// hidden is damage that no deployment shows, and that is left alone. It counts as restored.
	hidden
	unchanged
	wrong
)

// verdict is how a trial ended, and why if it was not restored.
type verdict struct {
	outcome        outcome
	why            string
	after          folder
	fixable, fixed int
}

func (tr trial) run(ctx context.Context) (verdict, error) {
	want, err := tr.deploy(tr.valid)
	if err != nil {
		return verdict{}, fmt.Errorf("the valid files do not deploy: %w", err)
	}
	checked, err := call{false, tr.damaged, tr.valuesFiles}.run(ctx)
	if err != nil {
		return verdict{}, err
	}
	fixed, err := call{true, tr.damaged, tr.valuesFiles}.run(ctx)
	if err != nil {
		return verdict{}, err
	}
	v := verdict{after: fixed.files, fixable: checked.Summary.Fixable, fixed: fixed.Summary.Fixed}
	difference, untouched := tr.difference(want, fixed.files), maps.Equal(fixed.files, tr.damaged)
	switch {
	case untouched && difference == "":
		v.outcome = hidden
	case untouched:
		v.outcome, v.why = unchanged, fixed.refusal()
	default:
		if v.why = cmp.Or(difference, changedComments(tr.damaged, fixed.files)); v.why != "" {
			v.outcome = wrong
		}
	}
	return v, nil
}

// difference says how the files deploy otherwise than wanted, or gives "".
func (tr trial) difference(want deployments, files folder) string {
	got, err := tr.deploy(files)
	if err != nil {
		return "it does not deploy: " + err.Error()
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got))) {
		if got[name] != want[name] {
			return fmt.Sprintf("%s differs:\nwant %s\ngot  %s", name, want[name], got[name])
		}
	}
	return ""
}

var commentPattern = regexp.MustCompile(`# note \d+\.`)

func changedComments(before, after folder) string {
	for _, name := range before.names() {
		for _, comment := range commentPattern.FindAllString(before[name], -1) {
			if count := strings.Count(after[name], comment); count != 1 {
				return fmt.Sprintf("%s has the comment %q %d times", name, comment, count)
			}
		}
	}
	return ""
}

// refusal gives the program's own words for why it changed nothing.
func (a answer) refusal() string {
	var words []string
	for _, f := range a.Findings {
		words = append(words, strings.TrimSpace(fmt.Sprintf("[%s %s] %s => %s %s", f.Severity, f.Rule, f.Message, cmp.Or(f.Fix.Safety, "no fix"), f.Fix.Description)))
	}
	return cmp.Or(a.trouble, strings.Join(words, "; "), "no findings")
}

func (tr trial) String() string {
	text := fmt.Sprintf("seed %d (%s), %s in %s", tr.seed, tr.setup, tr.kind, tr.place)
	if tr.chart.style != noChart {
		text += fmt.Sprintf(", chart with {{ %s }}", tr.chart.style)
	}
	return text
}

// listing shows the damaged files but for the chart, and those that the fix changed.
func (tr trial) listing(after folder) string {
	var out strings.Builder
	fmt.Fprintln(&out, "$ helm affinity", strings.Join(call{fix: true, valuesFiles: tr.valuesFiles}.args(), " "))
	for _, name := range tr.damaged.names() {
		if !strings.HasPrefix(name, chartDir) {
			fmt.Fprintf(&out, "-- %s --\n%s", name, tr.damaged[name])
		}
	}
	for _, name := range after.names() {
		if after[name] != tr.damaged[name] {
			fmt.Fprintf(&out, "-- %s, after the fix --\n%s", name, after[name])
		}
	}
	return out.String()
}
