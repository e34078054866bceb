package fix

import (
	"cmp"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// hardRules counts the blocks that can keep a pod off a node, and that Kubernetes takes as they are.
func hardRules(v *rendered.Result) int {
	count := 0
	for _, b := range v.Blocks() {
		// An affinity is counted by its kinds, which are blocks too.
		if b.Role != schema.Affinity && b.Role.IsHard(b.Node) && !v.Failed() && !v.HasErrorIn(b) {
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

// isHard takes a value as it is written, which may be YAML in a string.
func isHard(role schema.Role, n *manifest.Node) bool {
	return role.IsHard(cmp.Or(setting.New(nil, role, n).Shape, n))
}
