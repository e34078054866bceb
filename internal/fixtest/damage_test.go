package fixtest

import (
	"math/rand/v2"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/testblock"
)

const (
	blockAsString  = "block as a string"
	blockAsMapping = "block as a mapping"
	bareLabel      = "bare label"
)

func damages() []testblock.Damage {
	return append(testblock.Damages(),
		testblock.Damage{Name: blockAsString, Apply: func(s testblock.Spot) *manifest.Node {
			if !isWholeBlock(s.Path) || len(s.Value.Content) == 0 {
				return nil
			}
			return manifest.With(s.Root, s.Path, manifest.NewLiteral(manifest.Format(s.Value)))
		}},
		// The tree stays as it is: this damage is in how the block is written.
		testblock.Damage{Name: blockAsMapping, Apply: func(s testblock.Spot) *manifest.Node {
			if !isWholeBlock(s.Path) || len(s.Value.Content) == 0 {
				return nil
			}
			return s.Root
		}},
		testblock.Damage{Name: bareLabel, Apply: func(s testblock.Spot) *manifest.Node {
			bare := manifest.NewPlain(manifest.Text(s.Value))
			if manifest.TypeOf(s.Value) != manifest.String || manifest.TypeOf(bare) == manifest.String {
				return nil
			}
			return manifest.With(s.Root, s.Path, bare)
		}},
	)
}

// admits reports whether a kind of damage is one in this world, and is documented as safe to repair there.
func (w *world) admits(kind testblock.Damage) bool {
	switch kind.Name {
	case blockAsString:
		return w.chart.style != tplOfString
	case blockAsMapping:
		return w.chart.style == tplOfString
	case bareLabel:
		return w.chart.style != noChart
	default:
		return true
	}
}

// damage harms one place of a layer, and gives its path. It gives nil if the layer has no place for this kind.
func (w *world) damage(l layer, kind testblock.Damage, r *rand.Rand) manifest.Path {
	p := l.parts[r.IntN(len(l.parts))]
	spots := slices.DeleteFunc(testblock.Spots(p.tree, r), func(s testblock.Spot) bool { return !s.Path.HasPrefix(p.path) })
	for _, i := range r.Perm(len(spots)) {
		at := spots[i]
		next := kind.Apply(at)
		if next == nil || !p.confines(next) {
			continue
		}
		// Where the chart takes a string, any string with the same data is valid.
		if _, now := manifest.At(next, at.Path); w.chart.style == tplOfString && isWholeBlock(at.Path) && manifest.TypeOf(now) == manifest.String {
			continue
		}
		if p.tree = next; kind.Name == blockAsMapping {
			p.mapping = at.Value
		}
		return at.Path
	}
	return nil
}

// confines reports whether a tree differs from the part's only in what is written.
func (p *part) confines(tree *manifest.Node) bool {
	_, value := manifest.At(tree, p.path)
	return value != nil && manifest.Equal(manifest.With(tree, p.path, p.value()), p.tree)
}
