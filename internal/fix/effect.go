package fix

import (
	"fmt"
	"maps"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// effect tells the repair in a render from all else that an edit of the values does to it. A repair stands at the place
// of a fault or of an edited setting, and only rearranges: each scalar that comes or goes there must be one that the edit wrote or took out.
type effect struct {
	before, after *rendered.Result
	// isOwn is set if the edit was proposed for this release.
	isOwn bool
	// edited holds the settings that the edit wrote, and roles the fields of a pod that it is about.
	edited []setting.Setting
	roles  map[schema.Role]bool
	// transformed holds the fields that get an edited setting in other words: from a preset, a format of the chart's own or a {{ }}.
	// The document is nil where it is not known.
	transformed map[field]bool
	// written holds the scalars of the values that the edit changed, and removed those that it took out or respelt.
	written, removed leaves
	// repaired holds the places of the faults that the edit ends.
	repaired map[*rendered.Document][]manifest.Path
}

// field is one of a pod's scheduling fields in a document of the later render.
type field struct {
	document *rendered.Document
	role     schema.Role
}

func (e *effect) isTransformed(p pair, role schema.Role) bool {
	return e.transformed[field{nil, role}] || e.transformed[field{p.after, role}]
}

// change is a place at which a document differs between two renders.
type change struct {
	pair
	path manifest.Path
	// loss says so if something that the user wrote is gone there.
	loss string
}

func newEffect(before, after *rendered.Result, isOwn bool) *effect {
	e := &effect{
		before: before, after: after, isOwn: isOwn, edited: after.ChangedSince(before),
		roles: map[schema.Role]bool{}, transformed: map[field]bool{}, repaired: map[*rendered.Document][]manifest.Path{},
	}
	for _, s := range slices.Concat(e.edited, before.ChangedSince(after)) {
		e.roles[s.Role.PodField()] = true
	}
	for _, s := range e.edited {
		blocks := after.Holding(s)
		if len(blocks) == 0 && len(setting.Leaves(s.Node)) > 0 {
			e.transformed[field{nil, s.Role.PodField()}] = true
		}
		for _, b := range blocks {
			if rendered.HoldsText(s.Node, "{{") {
				e.transformed[field{b.Document, s.Role.PodField()}] = true
			}
		}
	}
	for _, f := range before.Faults {
		if len(f.Path) > 0 && !after.Has(f.ID()) {
			e.repaired[f.Document] = append(e.repaired[f.Document], f.Path)
		}
	}
	// A value that becomes a mapping is merged with the chart's default again.
	withDefaults := func(v *rendered.Result) *manifest.Node {
		return layer.Tree(render.Merge(v.Usage.Defaults, v.Stack.Values))
	}
	_, e.written = changedLeaves(withDefaults(before), withDefaults(after))
	if old, now := changedLeaves(before.Stack.Tree, after.Stack.Tree); isOwn {
		e.removed = old.without(now)
	}
	return e
}

// sideEffects gives the changes that are not the repair itself.
func (e *effect) sideEffects() (changes []change) {
	for _, p := range changedPairs(e.before.Output, e.after.Output) {
		var blocks []manifest.Path
		for _, path := range p.differences() {
			isRepair := p.before != nil && p.after != nil && (e.isAtFault(p, path) || e.isAtEditedSetting(p, path))
			if !isRepair {
				changes = append(changes, change{pair: p, path: path})
			}
			if block, _ := blockOn(path); isRepair || block != nil {
				blocks = append(blocks, path)
			}
		}
		changes = append(changes, e.unaccounted(p, blocks)...)
	}
	return changes
}

// isAtFault reports whether a path leads into or around a fault that has ended, or into another part of its block.
// One fault stands for all the keys that fell out of a block together, so a key that has gone from beside it counts too.
func (e *effect) isAtFault(p pair, path manifest.Path) bool {
	block, role := blockOn(path)
	return slices.ContainsFunc(e.repaired[p.before], func(fault manifest.Path) bool {
		return path.HasPrefix(fault) || fault.HasPrefix(path) || e.roles[role] && fault.HasPrefix(block) ||
			slices.Equal(path.Parent(), fault.Parent()) && p.after.At(path) == nil && p.after.At(fault) == nil
	})
}

// isAtEditedSetting reports whether a path leads into or around a block that now holds an edited setting.
// A chart may pass one on under a key of its own.
func (e *effect) isAtEditedSetting(p pair, path manifest.Path) bool {
	block, role := blockOn(path)
	return e.isTransformed(p, role) || slices.ContainsFunc(p.after.Blocks(), func(b rendered.Block) bool {
		return (b.Path.HasPrefix(path) || block != nil && b.Path.HasPrefix(block)) && slices.ContainsFunc(e.edited, func(s setting.Setting) bool {
			return s.Shape != nil && b.Role == s.Role && setting.Holds(b.Node, s.Shape)
		})
	})
}

// unaccounted gives the places, among some of a document, that lose or gain a scalar which the edit does not account for.
// The places are counted together, since a repair may move a rule from one to another.
func (e *effect) unaccounted(p pair, paths []manifest.Path) (changes []change) {
	old, now := leaves{}, leaves{}
	for _, path := range paths {
		old.add(p.before.At(path), path)
		now.add(p.after.At(path), path)
	}
	lost, gained := old.without(now), now.without(old)
	// A faulty scalar may have been nobody's words, as Go's map[a:b] is, and the chart may print it under a key of its own.
	for _, fault := range e.repaired[p.before] {
		delete(lost, leaf{fault.LastKey(), manifest.Text(p.before.At(fault))})
		delete(gained, leaf{fault.LastKey(), manifest.Text(p.after.At(fault))})
	}
	maps.DeleteFunc(lost, func(l leaf, _ int) bool { return e.removed[l] > 0 || l.hasExpression() })
	maps.DeleteFunc(gained, func(l leaf, _ int) bool { return e.written[l] > 0 })
	for _, path := range paths {
		switch _, role := blockOn(path); {
		case leavesOf(p.before.At(path), path).shares(lost):
			changes = append(changes, change{p, path, e.loss(p, path, lost)})
		case leavesOf(p.after.At(path), path).shares(gained) && !e.isTransformed(p, role):
			changes = append(changes, change{pair: p, path: path})
		}
	}
	return changes
}

// loss words what goes from a place, unless that is only a rule of the chart's own which the edited value takes the place of.
func (e *effect) loss(p pair, path manifest.Path, lost leaves) string {
	for _, s := range e.before.Settings {
		_, still := manifest.At(e.after.Stack.Tree, s.Path)
		reached := func(b rendered.Block) bool { return b.Document == p.before }
		if still != nil && e.isPresetFor(s, path) || leavesOf(still, s.Path).shares(lost) && slices.ContainsFunc(e.before.Holding(s), reached) {
			return fmt.Sprintf("%s would lose %s of %s", p.before.Object(), s.Path, origin.PlaceOf(e.before.Stack, s.Path).Location())
		}
	}
	if !e.isOwn || e.isAtFault(p, path) {
		return fmt.Sprintf("%s would lose a part of its %s", p.before.Object(), nameOfBlock(path))
	}
	return ""
}

// isPresetFor reports whether a setting is a word, such as hard, that the user chose for a block beside an edited setting.
func (e *effect) isPresetFor(s setting.Setting, path manifest.Path) bool {
	_, role := blockOn(path)
	return s.IsWord() && !s.IsEmpty() && s.Role.PodField() == role && !e.before.Usage.IsDefault(s.Path, s.Node) &&
		slices.ContainsFunc(e.edited, func(other setting.Setting) bool { return other.Path.HasPrefix(s.Path.Parent()) })
}
