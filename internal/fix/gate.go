package fix

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Verdict is the highest tier that the gate allows an edit, and the reason if that is not Safe.
type Verdict struct {
	Safety finding.Safety
	Reason string
}

// Refusal gives the verdict on an edit that is never made.
func Refusal(reason string) Verdict { return Verdict{finding.Suggestion, reason} }

// And gives the lower of two verdicts, or the first if they are level.
func (v Verdict) And(other Verdict) Verdict {
	if v.Safety == finding.Safe || v.Safety == finding.Unsafe && other.Safety == finding.Suggestion {
		return other
	}
	return v
}

// In names the deployment that the verdict is of.
func (v Verdict) In(deployment string) Verdict {
	if v.Reason != "" {
		v.Reason = "in " + deployment + ", " + v.Reason
	}
	return v
}

// Lower gives a fix the verdict's tier if that is lower than its own, and says why.
func (v Verdict) Lower(fix *finding.Fix) {
	switch {
	case fix.Safety == finding.Suggestion:
	case v.Safety == finding.Suggestion:
		fix.Withhold(v.Reason)
	case v.Safety == finding.Unsafe:
		fix.Safety, fix.Description = finding.Unsafe, fix.Description+" (unsafe here: "+v.Reason+")"
	}
}

// Gate judges an edit by all that it does to a release, given the release before and after it.
// An edit that breaks the render, adds an error or loses something that the user wrote is never made.
// One that changes anything beside the blocks that it repairs is unsafe.
func Gate(before, after *rendered.Result) Verdict {
	if after.Failed() && !before.Failed() {
		return Refusal("the chart would no longer render")
	}
	if f := after.NewError(before); f != nil {
		return Refusal("that leaves an error: " + f.Message)
	}
	if lost, by, found := after.Stack.NewlyOverridden(before.Stack); found {
		return Refusal(fmt.Sprintf("%s would then replace %s of %s", by.Location(), by.Path, lost.Location()))
	}
	if before.Failed() || after.Failed() {
		return Verdict{Safety: finding.Safe}
	}
	e := newEffect(before, after)
	pairs := changedPairs(before.Output, after.Output)
	for _, p := range pairs {
		if s, found := e.displaced(p); found {
			return Refusal(fmt.Sprintf("%s would lose %s of %s", p.before.Object(), s.Path, origin.PlaceOf(before.Stack, s.Path).Location()))
		}
	}
	switch others := withoutChance(before, e.beside(pairs)); {
	case len(others) > 0:
		return Verdict{finding.Unsafe, "it also changes " + describe(others)}
	case before.Options.Cluster != nil && slices.ContainsFunc(after.Faults, func(f rendered.Fault) bool { return f.Class == finding.NoRoom && !before.Has(f.ID()) }):
		return Verdict{finding.Unsafe, finding.PodsStayPending}
	default:
		return Verdict{Safety: finding.Safe}
	}
}

// effect is what an edit of the values does to their render.
type effect struct {
	before, after *rendered.Result
	// edited holds the settings that the edit wrote, and roles the fields of a pod that it is about.
	edited []setting.Setting
	roles  map[schema.Role]bool
	// repaired holds the places of the faults that the edit ends.
	repaired map[*rendered.Document][]manifest.Path
}

func newEffect(before, after *rendered.Result) *effect {
	e := &effect{before, after, after.ChangedSince(before), map[schema.Role]bool{}, map[*rendered.Document][]manifest.Path{}}
	for _, s := range slices.Concat(e.edited, before.ChangedSince(after)) {
		e.roles[podField(s.Role)] = true
	}
	for _, f := range before.Faults {
		if len(f.Path) > 0 && !after.Has(f.ID()) {
			e.repaired[f.Document] = append(e.repaired[f.Document], f.Path)
		}
	}
	return e
}

// displaced finds a setting that reached a document, and of which a part that is still written no longer does.
// A chart may let one key take the place of another, as it does with a global and a component's own.
func (e *effect) displaced(p pair) (setting.Setting, bool) {
	if p.before == nil {
		return setting.Setting{}, false
	}
	arrives := map[string]bool{}
	if p.after != nil {
		for _, b := range p.after.Blocks() {
			maps.Copy(arrives, scalars(b.Node))
		}
	}
	for _, b := range p.before.Blocks() {
		gone := scalars(b.Node)
		if maps.DeleteFunc(gone, func(text string, _ bool) bool { return arrives[text] }); len(gone) == 0 {
			continue
		}
		for _, s := range e.before.Settings {
			if s.Role != b.Role || s.Shape == nil || !setting.Holds(b.Node, s.Shape) && !manifest.Equal(b.Node, s.Node) {
				continue
			}
			_, now := manifest.At(e.after.Stack.Tree, s.Path)
			for text := range scalars(now) {
				if gone[text] && !setting.HasExpression(text) && !e.hasEditedTwin(s) {
					return s, true
				}
			}
		}
	}
	return setting.Setting{}, false
}

// hasEditedTwin reports whether a setting stays as it is while one that said the same was edited.
// What has gone from a document is then that one's misspelling.
func (e *effect) hasEditedTwin(s setting.Setting) bool {
	return slices.ContainsFunc(e.edited, func(other setting.Setting) bool {
		_, old := manifest.At(e.before.Stack.Tree, other.Path)
		return !slices.Equal(other.Path, s.Path) && manifest.Equal(old, s.Node)
	})
}

// change is a place at which a document differs between two renders.
type change struct {
	pair
	path manifest.Path
}

// beside gives the changes that are not the repair itself.
func (e *effect) beside(pairs []pair) []change {
	var changes []change
	for _, p := range pairs {
		for _, path := range p.differences() {
			if p.before == nil || p.after == nil || !e.isRepair(p, path) {
				changes = append(changes, change{p, path})
			}
		}
	}
	return changes
}

func (e *effect) isRepair(p pair, path manifest.Path) bool {
	block, role := blockOn(path)
	if slices.ContainsFunc(e.repaired[p.before], func(fault manifest.Path) bool {
		return path.HasPrefix(fault) || fault.HasPrefix(path) || e.roles[role] && fault.HasPrefix(block)
	}) {
		return true
	}
	return slices.ContainsFunc(e.edited, func(s setting.Setting) bool {
		// A format of the chart's own arrives in another shape, and a chart may pass a rule on under a key of its own.
		isOwnFormat := role == podField(s.Role) && len(e.after.Holding(s)) == 0
		return isOwnFormat || s.Shape != nil && slices.ContainsFunc(p.after.Blocks(), func(b rendered.Block) bool {
			return b.Role == s.Role && (b.Path.HasPrefix(path) || block != nil && b.Path.HasPrefix(block)) && setting.Holds(b.Node, s.Shape)
		})
	})
}

// withoutChance leaves out what also differs between two renders of the same values: keys, passwords, times.
func withoutChance(before *rendered.Result, changes []change) []change {
	// A choice among a few outcomes may well fall alike twice.
	const tries = 3
	for range tries {
		if len(changes) == 0 {
			break
		}
		again, err := before.Render(before.Stack.Values)
		if err != nil {
			break
		}
		random := map[*rendered.Document][]manifest.Path{}
		for _, p := range changedPairs(before.Output, again) {
			random[p.before] = append(random[p.before], p.differences()...)
		}
		changes = slices.DeleteFunc(changes, func(c change) bool {
			return slices.ContainsFunc(random[c.before], func(path manifest.Path) bool { return c.path.HasPrefix(path) || path.HasPrefix(c.path) })
		})
	}
	return changes
}

func describe(changes []change) string {
	var places []string
	for _, c := range changes {
		switch {
		case c.before == nil || c.after == nil:
			places = append(places, "whether "+cmp.Or(c.before, c.after).Object().String()+" is rendered")
		default:
			places = append(places, c.path.String()+" of "+c.before.Object().String())
		}
	}
	return finding.Enumerate(places, "and")
}
