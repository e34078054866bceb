package values

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// trail is what became of a setting in a render with markers.
type trail struct {
	setting.Setting
	// arrived and lost are paths to leaves, inside the setting.
	arrived, lost []manifest.Path
	// overwritten holds the documents that print a lost leaf, under a key that they then write again.
	overwritten []*document
	// blocks hold its markers.
	blocks []block
}

// follow marks settings and renders them. It gives no trail for one that the chart does not take with markers.
func (c *checker) follow(values render.Values, settings []setting.Setting) []trail {
	if len(settings) == 0 {
		return nil
	}
	marked, marks, changed := make([]setting.Setting, len(settings)), make([][]setting.Mark, len(settings)), values
	for i, s := range settings {
		marked[i], marks[i] = s.Marked(&c.markers)
		changed = layer.Override(changed, s.Path, marked[i].Node)
	}
	r := c.experiment(changed)
	if r == nil {
		if len(settings) == 1 {
			return nil
		}
		half := len(settings) / 2
		return slices.Concat(c.follow(values, settings[:half]), c.follow(values, settings[half:]))
	}
	trails := make([]trail, len(settings))
	for i, s := range settings {
		trails[i] = r.trail(s, marked[i], marks[i])
	}
	return trails
}

func (r *rendering) trail(s, marked setting.Setting, marks []setting.Mark) trail {
	t := trail{Setting: s}
	for _, mark := range marks {
		arrived, overwritten := r.locate(mark.Word)
		if arrived && overwritten == nil {
			t.arrived = append(t.arrived, mark.Leaf)
			continue
		}
		t.lost = append(t.lost, mark.Leaf)
		t.overwritten = append(t.overwritten, overwritten...)
	}
	t.blocks = slices.DeleteFunc(r.blocks(), func(b block) bool {
		return b.role != s.Role || !slices.ContainsFunc(marks, func(m setting.Mark) bool { return holdsText(b.node, m.Word) })
	})
	if len(t.lost) == 0 && s.Shape != nil && len(schema.Walk(marked.Shape, schema.Block(s.Role))) == 0 {
		t.lost = droppedFields(marked, t.blocks)
	}
	return t
}

// droppedFields finds what has no marker and is lost all the same, as when a chart copies some fields of a toleration by hand.
func droppedFields(marked setting.Setting, blocks []block) []manifest.Path {
	var least []manifest.Path
	for i, b := range blocks {
		if lost := setting.Missing(b.node, marked.Shape); i == 0 || len(lost) < len(least) {
			least = lost
		}
	}
	// A marked leaf that is missing here has arrived elsewhere: the chart gives the block another shape.
	labels := marked.Labels()
	if slices.ContainsFunc(least, func(leaf manifest.Path) bool { return slices.ContainsFunc(labels, leaf.HasPrefix) }) {
		return nil
	}
	return least
}

// lostRoots gives the outermost parts of the setting of which nothing arrived.
func (t *trail) lostRoots() []manifest.Path {
	var roots []manifest.Path
	for _, leaf := range t.lost {
		root := leaf
		for len(root) > 0 && !slices.ContainsFunc(t.arrived, func(other manifest.Path) bool { return other.HasPrefix(root.Parent()) }) {
			root = root.Parent()
		}
		if !slices.ContainsFunc(roots, root.HasPrefix) {
			roots = append(roots, root)
		}
	}
	return roots
}
