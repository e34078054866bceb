package fix

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// WithEffect gives the keys without which the chart renders something else, chance aside. All are tried in one render,
// and apart only if that one differs.
func WithEffect(v *rendered.Result, keys []manifest.Path) []manifest.Path {
	switch {
	// A null also takes away what the chart's own values have there.
	case len(keys) == 0 || rendersAlike(v, layer.Nulled(v.Stack.Values, keys)):
		return nil
	case len(keys) == 1:
		return keys
	default:
		return slices.Concat(WithEffect(v, keys[:len(keys)/2]), WithEffect(v, keys[len(keys)/2:]))
	}
}

// anyHasEffect renders only if the index shows no read of the keys that is sure to be made.
func anyHasEffect(v *rendered.Result, keys []manifest.Path) bool {
	seen := v.Seen()
	isSure := func(r flow.Read) bool {
		return r.How != flow.Mentioned && !r.IsForNotes() && r.Happens(seen) == flow.Yes
	}
	if slices.ContainsFunc(keys, func(key manifest.Path) bool { return v.SwitchedOff(key, 0) == nil && v.Flow().HasRead(key, isSure) }) {
		return true
	}
	// A null alone would not tell a false from the chart's true.
	unset := layer.Nulled(v.Stack.Values, keys)
	for _, key := range keys {
		if own := v.Usage.DefaultAt(key); own != nil {
			unset = layer.Override(unset, key, own)
		}
	}
	return !rendersAlike(v, unset)
}

func rendersAlike(v *rendered.Result, values render.Values) bool {
	after, err := v.Render(values)
	if err != nil || after.Failure != nil {
		return false
	}
	return len(Differences(v, after, func(Target) bool { return false })) == 0
}

// Differences gives the places at which another render differs, chance and the expected ones aside.
// An object that only one of them has is given whole.
func Differences(v *rendered.Result, after *rendered.Output, isExpected func(Target) bool) (targets []Target) {
	targetOf := func(c change) Target {
		if c.before == nil || c.before.Root() == nil && c.after != nil {
			return Target{c.after, c.path}
		}
		return Target{c.before, c.path}
	}
	var changes []change
	for _, p := range changedPairs(v.Output, after) {
		for _, path := range p.differences() {
			if c := (change{pair: p, path: path}); !isExpected(targetOf(c)) {
				changes = append(changes, c)
			}
		}
	}
	for _, c := range withoutChance(v, changes) {
		targets = append(targets, targetOf(c))
	}
	return targets
}
