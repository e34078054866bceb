package fix

import (
	"cmp"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// leaves counts the scalars of a tree with their keys, which is what a repair keeps while it changes their places and types.
type leaves map[leaf]int

type leaf struct{ key, text string }

// leavesOf takes a value with its path, for the key that it stands under.
func leavesOf(value *manifest.Node, path manifest.Path) leaves {
	found := leaves{}
	found.add(value, path)
	return found
}

// add also counts those in a string of YAML.
func (l leaves) add(value *manifest.Node, path manifest.Path) {
	manifest.Walk(value, func(n *manifest.Node, below manifest.Path) {
		key := cmp.Or(below.LastKey(), path.LastKey())
		if !setting.SaysSomething(key, n) {
			return
		}
		if shape := setting.New(nil, schema.NoRole, n).Shape; shape != nil && manifest.TypeOf(n) == manifest.String {
			l.add(shape, manifest.Keys(key))
		} else {
			l[leaf{key, manifest.Text(n)}]++
		}
	})
}

// changedLeaves gives those of two trees at the places where they differ.
func changedLeaves(before, after *manifest.Node) (old, now leaves) {
	old, now = leaves{}, leaves{}
	for _, path := range differences(before, after) {
		_, n := manifest.At(before, path)
		old.add(n, path)
		_, n = manifest.At(after, path)
		now.add(n, path)
	}
	return old, now
}

// without gives those that are more often here than among the others.
func (l leaves) without(others leaves) leaves {
	rest := leaves{}
	for one, count := range l {
		if count > others[one] {
			rest[one] = count - others[one]
		}
	}
	return rest
}

func (l leaves) shares(others leaves) bool {
	for one := range l {
		if others[one] > 0 {
			return true
		}
	}
	return false
}

func (l leaf) hasExpression() bool { return setting.HasExpression(l.key + l.text) }
