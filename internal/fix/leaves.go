package fix

import (
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// leaves counts scalars by their text, which is what a repair keeps while it changes their keys, places and types.
type leaves map[string]int

func leavesOf(root *manifest.Node) leaves {
	found := leaves{}
	found.add(root)
	return found
}

// add counts the scalars of a tree that are not empty, also those in a string of YAML.
func (l leaves) add(root *manifest.Node) {
	for _, leaf := range setting.Leaves(root) {
		_, n := manifest.At(root, leaf)
		if shape := setting.New(nil, schema.NoRole, n).Shape; shape != nil {
			l.add(shape)
		} else {
			l[manifest.Text(n)]++
		}
	}
}

// changedLeaves gives the scalars of two trees at the places where they differ.
func changedLeaves(before, after *manifest.Node) (old, now leaves) {
	old, now = leaves{}, leaves{}
	for _, path := range differences(before, after) {
		_, n := manifest.At(before, path)
		old.add(n)
		_, n = manifest.At(after, path)
		now.add(n)
	}
	return old, now
}

// without gives those that are more often here than among the others.
func (l leaves) without(others leaves) leaves {
	rest := leaves{}
	for text, count := range l {
		if count > others[text] {
			rest[text] = count - others[text]
		}
	}
	return rest
}

func (l leaves) shares(others leaves) bool {
	return l.has(func(text string) bool { return others[text] > 0 })
}

func (l leaves) hasExpression() bool { return l.has(setting.HasExpression) }

func (l leaves) has(test func(string) bool) bool {
	for text := range l {
		if test(text) {
			return true
		}
	}
	return false
}
