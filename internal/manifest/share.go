package manifest

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"
)

// SharedError is ErrShared with the anchors that are in the way.
type SharedError struct{ Anchors []string }

func (*SharedError) Error() string { return ErrShared.Error() }

func (*SharedError) Unwrap() error { return ErrShared }

// share gives a tree that reads as after and has all the aliases of before.
// A change that after makes alike at an anchor and at each of its aliases is made once, at the anchor.
func share(before, after *Node) (*Node, error) {
	s := sharing{}
	visit(before, func(n *Node) {
		if n.Kind == yaml.AliasNode {
			s[n.Alias] = n.Alias
		}
	})
	var broken []string
	if len(s) > 0 {
		folded := s.fold(before, after)
		if broken = brokenAnchors(before, folded); len(broken) == 0 {
			return folded, nil
		}
	}
	if unfolded := brokenAnchors(before, after); len(unfolded) > 0 {
		// One that is broken only when folded is in no edit's way.
		return nil, &SharedError{slices.DeleteFunc(broken, func(name string) bool { return !slices.Contains(unfolded, name) })}
	}
	return after, nil
}

// sharing maps each anchored node that has aliases to what it becomes.
type sharing map[*Node]*Node

// fold goes down both trees, and puts back in after the anchors and aliases of before.
func (s sharing) fold(before, after *Node) *Node {
	if target := s[before.Alias]; target != nil {
		if !Equal(target, after) {
			return after
		}
		return &Node{Kind: yaml.AliasNode, Value: before.Value, Alias: target, Line: before.Line, Column: before.Column}
	}
	folded := after
	switch {
	case before.Kind != after.Kind:
	case after.Kind == yaml.MappingNode:
		folded = s.foldEntries(before, after)
	case len(before.Content) == len(after.Content) && len(after.Content) > 0:
		items := slices.Clone(after.Content)
		for i := range items {
			items[i] = s.fold(before.Content[i], items[i])
		}
		folded = WithItems(after, items)
	}
	if s[before] != nil && folded.Kind != yaml.AliasNode {
		folded = withoutAnchor(folded, before.Anchor)
		folded.Anchor, s[before] = before.Anchor, folded
	}
	return folded
}

func (s sharing) foldEntries(before, after *Node) *Node {
	old := map[*Node]*Node{}
	for _, e := range WrittenEntries(before) {
		old[e.Key] = e.Value
	}
	entries := WrittenEntries(after)
	var merges []Entry
	for i, e := range entries {
		if value := old[e.Key]; value != nil && e.IsMerge() && value == e.Value {
			entries[i].Value = replaceAll(s.fold(value, value), s.targetsIn(value))
			merges = append(merges, entries[i])
		} else if value != nil {
			entries[i].Value = s.fold(value, e.Value)
		}
	}
	if len(entries) == 0 {
		return after
	} else if merges == nil {
		return WithEntries(after, entries)
	}
	// A change to a merged key was written as a key of its own, which the changed anchor may make needless.
	merged := NewMapping(merges...)
	folded := WithEntries(after, slices.DeleteFunc(entries, func(e Entry) bool {
		return old[e.Key] == nil && Get(merged, e.Name) != nil && Equal(Get(merged, e.Name), e.Value)
	}))
	if !Equal(folded, after) {
		return after
	}
	return folded
}

// targetsIn gives what becomes of the anchors that a merge names.
func (s sharing) targetsIn(merge *Node) map[*Node]*Node {
	targets := map[*Node]*Node{}
	for _, n := range append([]*Node{merge}, merge.Content...) {
		if n.Alias != nil {
			targets[n.Alias] = s[n.Alias]
		}
	}
	return targets
}

// withoutAnchor copies a tree, less an anchor that a new wrapper has left further down.
func withoutAnchor(n *Node, name string) *Node {
	plain := *n
	if plain.Content = slices.Clone(n.Content); plain.Anchor == name {
		plain.Anchor = ""
		return &plain
	}
	for i, child := range plain.Content {
		if len(child.Content) > 0 || child.Anchor == name {
			plain.Content[i] = withoutAnchor(child, name)
		}
	}
	return &plain
}

// brokenAnchors names those of which after drops an alias, or holds one under which the anchor was changed.
func brokenAnchors(before, after *Node) []string {
	missing, anchors := map[string]int{}, map[string]*Node{}
	visit(before, func(n *Node) {
		if n.Kind == yaml.AliasNode {
			missing[n.Value]++
		}
	})
	changed := map[string]bool{}
	visit(after, func(n *Node) {
		if n.Kind != yaml.AliasNode {
			anchors[n.Anchor] = n
		} else if missing[n.Value]--; anchors[n.Value] == nil || !Equal(anchors[n.Value], n.Alias) {
			changed[n.Value] = true
		}
	})
	maps.DeleteFunc(missing, func(name string, count int) bool { return count <= 0 && !changed[name] })
	return slices.Sorted(maps.Keys(missing))
}
