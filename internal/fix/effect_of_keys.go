package fix

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// WithEffect gives the keys without which the chart renders something else, chance aside. All are tried in one render,
// and apart only if that one differs.
func WithEffect(v *rendered.Result, keys []manifest.Path) []manifest.Path {
	switch {
	case len(keys) == 0 || rendersAlikeWithout(v, keys):
		return nil
	case len(keys) == 1:
		return keys
	default:
		return slices.Concat(WithEffect(v, keys[:len(keys)/2]), WithEffect(v, keys[len(keys)/2:]))
	}
}

func rendersAlikeWithout(v *rendered.Result, keys []manifest.Path) bool {
	// A null also takes away what the chart's own values have there.
	after, err := v.Render(layer.Nulled(v.Stack.Values, keys))
	if err != nil || after.Failure != nil {
		return false
	}
	var changes []change
	for _, p := range changedPairs(v.Output, after) {
		for _, path := range p.differences() {
			changes = append(changes, change{pair: p, path: path})
		}
	}
	return len(withoutChance(v, changes)) == 0
}
