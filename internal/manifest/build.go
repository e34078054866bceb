package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// NewString makes a string, quoted where the cluster would read it as something else.
func NewString(text string) *Node {
	n := &Node{Kind: yaml.ScalarNode, Value: text}
	if plainType(text) != String || text == "<<" {
		n.Style = yaml.DoubleQuotedStyle
	}
	return n
}

// NewPlain makes an unquoted scalar, whose type follows from its text: 10, true, null.
func NewPlain(text string) *Node { return &Node{Kind: yaml.ScalarNode, Value: text} }

// NewLiteral makes a string that is written as a "|" block.
func NewLiteral(text string) *Node {
	return &Node{Kind: yaml.ScalarNode, Style: yaml.LiteralStyle, Value: text}
}

// NewList makes a list.
func NewList(items ...*Node) *Node { return &Node{Kind: yaml.SequenceNode, Content: items} }

// NewMapping makes a mapping. An entry needs only its Name and Value.
func NewMapping(entries ...Entry) *Node { return WithEntries(nil, entries) }

// PlacedAt gives a copy of n with the position of another node, for findings to point at.
func PlacedAt(n, origin *Node) *Node {
	placed := *n
	placed.Line, placed.Column = origin.Line, origin.Column
	return &placed
}

// WithEntries gives a mapping with other entries. If n is a mapping, it keeps its position and style.
func WithEntries(n *Node, entries []Entry) *Node {
	content := make([]*Node, 0, 2*len(entries))
	for _, e := range entries {
		if e.Key == nil {
			e.Key = NewString(e.Name)
		}
		content = append(content, e.Key, e.Value)
	}
	return withContent(n, yaml.MappingNode, content)
}

// WithItems gives a list with other items. If n is a list, it keeps its position and style.
func WithItems(n *Node, items []*Node) *Node { return withContent(n, yaml.SequenceNode, items) }

func withContent(n *Node, kind yaml.Kind, content []*Node) *Node {
	changed := Node{Kind: kind}
	if original := Resolve(n); original != nil && original.Kind == kind {
		changed = *original
		if original != n {
			changed.Anchor = ""
		}
		if len(original.Content) == 0 {
			changed.Style &^= yaml.FlowStyle // {} and [] say nothing of the author's style.
		}
	}
	changed.Content = content
	return &changed
}

// With gives the tree with a value at a path, making the mappings on the way.
// An index just past the end of a list appends to it.
func With(n *Node, path Path, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	step, rest := path[0], path[1:]
	if step.IsIndex() {
		items := slices.Clone(Items(n))
		if step.Index >= len(items) {
			return WithItems(n, append(items, With(nil, rest, value)))
		}
		items[step.Index] = With(items[step.Index], rest, value)
		return WithItems(n, items)
	}
	entries := WrittenEntries(n)
	key, current := lookup(n, step.Key)
	at := slices.IndexFunc(entries, func(e Entry) bool { return e.Key == key })
	if at < 0 {
		return WithEntries(n, append(entries, Entry{Name: step.Key, Value: With(current, rest, value)}))
	}
	entries[at].Value = With(current, rest, value)
	return WithEntries(n, entries)
}

// Without gives the tree with nothing at a path. A key that comes from a merge stays.
func Without(n *Node, path Path) *Node {
	if _, value := At(n, path); value == nil || len(path) == 0 {
		return n
	}
	_, parent := At(n, path.Parent())
	last := path[len(path)-1]
	if last.IsIndex() {
		return With(n, path.Parent(), WithItems(parent, slices.Delete(slices.Clone(Items(parent)), last.Index, last.Index+1)))
	}
	entries := slices.DeleteFunc(WrittenEntries(parent), func(e Entry) bool { return e.Name == last.Key })
	return With(n, path.Parent(), WithEntries(parent, entries))
}

// Replace gives the tree with one node replaced where it was written. Unlike With, it keeps the node's
// anchor and lets every alias of it, or of a node around it, follow the change.
func Replace(root, old, replacement *Node) *Node {
	anchored := *replacement
	anchored.Anchor = Resolve(old).Anchor
	return replaceAll(root, map[*Node]*Node{Resolve(old): &anchored})
}

func replaceAll(n *Node, replaced map[*Node]*Node) *Node {
	if replacement := replaced[n]; replacement != nil {
		return replacement
	}
	if target := replaced[n.Alias]; target != nil {
		alias := *n
		alias.Alias = target
		return &alias
	}
	result := n
	for i, child := range n.Content {
		if changed := replaceAll(child, replaced); changed != child {
			if result == n {
				result = withContent(n, n.Kind, slices.Clone(n.Content))
				replaced[n] = result
			}
			result.Content[i] = changed
		}
	}
	return result
}
