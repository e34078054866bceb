// Package fix proposes edits of values, and proves each by rendering the chart with it.
package fix

import (
	"errors"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Proposal is the values after an edit, with what to tell the user of it.
type Proposal struct {
	Stack       *layer.Stack
	Safety      finding.Safety
	Description string
	// Candidate is what was written, as YAML.
	Candidate string
}

// Attempt makes one kind of edit. It works on any state of the values, so that fixes can follow each other.
type Attempt func(*layer.Stack) (Proposal, error)

// ErrNoChange is the error of an attempt that finds the values as it would leave them.
var ErrNoChange = errors.New("nothing to change")

var errNoReading = errors.New("the value has no single repair")

// Then gives the attempt that makes both edits. The first may be nil.
func (first Attempt) Then(second Attempt) Attempt {
	if first == nil {
		return second
	}
	return func(stack *layer.Stack) (Proposal, error) {
		a, err := first(stack)
		if err != nil {
			return a, err
		}
		b, err := second(a.Stack)
		if a.Safety != finding.Safe {
			b.Safety = a.Safety
		}
		if !strings.HasSuffix(a.Description, b.Description) {
			a.Description += "; " + b.Description
		}
		b.Description, b.Candidate = a.Description, a.Candidate+b.Candidate
		return b, err
	}
}

// Remedy is an attempt that a render has proved.
type Remedy struct {
	Attempt Attempt
	Proposal
}

// Finder finds the remedies for what is wrong with one render.
type Finder struct {
	before *rendered.Result
	// searches is how many more values it may spend renders on.
	searches int
}

// NewFinder gives a finder that looks for at most some remedies.
func NewFinder(before *rendered.Result, searches int) *Finder { return &Finder{before, searches} }

func (fixes *Finder) maySearch() bool {
	fixes.searches--
	return fixes.searches >= 0
}

// Prove gives the first attempt whose render passes a test and has no error that the render before lacked.
func (fixes *Finder) Prove(passes func(after *rendered.Result) bool, attempts ...Attempt) *Remedy {
	before := fixes.before
	if !fixes.maySearch() {
		return nil
	}
	for _, try := range attempts {
		p, err := try(before.Stack)
		if err != nil {
			continue
		}
		if after, err := before.Check(p.Stack); err == nil && !after.IsWorseThan(before) && passes(after) {
			weigh(&p, before, after)
			return &Remedy{try, p}
		}
	}
	return nil
}

// weigh says so when a fix switches on a hard rule, and makes it unsafe if the given cluster then has no room.
func weigh(p *Proposal, before, after *rendered.Result) {
	leavesPending := func(f rendered.Fault) bool { return f.Class == finding.NoRoom && !before.Has(f.ID()) }
	switch {
	case before.Options.Cluster != nil && slices.ContainsFunc(after.Faults, leavesPending):
		p.Safety = finding.Unsafe
		p.Description += finding.LeavesPending
	case hardRules(after) > hardRules(before):
		p.Description += finding.SwitchesOnHardRule
	}
}

// hardRules counts the blocks that can keep a pod off a node, and that Kubernetes takes as they are.
func hardRules(v *rendered.Result) int {
	count := 0
	for _, b := range v.Blocks() {
		hard := b.Role == schema.NodeSelector || rendered.HoldsText(b.Node, "DoNotSchedule") || !manifest.IsEmpty(manifest.Get(b.Node, schema.RequiredKey))
		if hard && !v.Failed() && !manifest.IsEmpty(b.Node) && !v.HasErrorIn(b) {
			count++
		}
	}
	return count
}

// Delivers reports whether the value at a path arrives whole, in a block that has no error.
func Delivers(v *rendered.Result, path manifest.Path) bool {
	_, n := manifest.At(v.Stack.Tree, path)
	if n == nil || v.Failed() {
		return false
	}
	s := setting.New(path, setting.RoleOf(path.LastKey()), n)
	blocks := v.Holding(s)
	if len(blocks) == 0 && s.Shape != nil && (!s.IsNative() || len(schema.Walk(s.Shape, schema.Block(s.Role))) > 0) {
		// A chart's own format arrives in another shape.
		arrivals := origin.Follow(v.Renderer, v.Stack.Values, []setting.Setting{s})
		return len(arrivals) == 1 && len(arrivals[0].Lost) == 0 && !slices.ContainsFunc(v.Blocks(), func(b rendered.Block) bool {
			return b.Role == s.Role && v.HasErrorIn(b)
		})
	}
	// Another block may have the same content from a faulty twin.
	return slices.ContainsFunc(blocks, func(b rendered.Block) bool { return !v.HasErrorIn(b) && !rendered.HoldsText(b.Node, "{{") })
}

// DeliversAll is Delivers for each of the paths.
func DeliversAll(v *rendered.Result, paths []manifest.Path) bool {
	return !v.Failed() && !slices.ContainsFunc(paths, func(path manifest.Path) bool { return !Delivers(v, path) })
}
