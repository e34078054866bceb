package manifest

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// Node is a YAML node. Every function here takes nil as an absent value and follows aliases.
type Node = yaml.Node

// Entry is a key of a mapping with its value, which may be an alias.
type Entry struct {
	Name       string
	Key, Value *Node
}

// Resolve gives the node that an alias stands for, and any other node as it is.
func Resolve(n *Node) *Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

// Items gives the items of a list, or nil for any other node. The slice must not be changed.
func Items(n *Node) []*Node {
	if TypeOf(n) != List {
		return nil
	}
	return Resolve(n).Content
}

// Entries gives the entries of a mapping as the cluster reads them: merges are expanded,
// and of two equal keys the later wins. It is nil for any other node.
func Entries(n *Node) []Entry { return AppendEntries(nil, n) }

// AppendEntries appends Entries(n) to a buffer.
func AppendEntries(buffer []Entry, n *Node) []Entry {
	if n = Resolve(n); n == nil || n.Kind != yaml.MappingNode {
		return buffer
	}
	start := len(buffer)
	buffer = appendMerged(slices.Grow(buffer, len(n.Content)/2), n)
	return buffer[:start+len(keepLast(buffer[start:]))]
}

// WrittenEntries gives the entries of a mapping as they were written, with duplicates and merge keys.
func WrittenEntries(n *Node) []Entry {
	if TypeOf(n) != Mapping {
		return nil
	}
	entries := make([]Entry, 0, len(Resolve(n).Content)/2)
	for pair := range slices.Chunk(Resolve(n).Content, 2) {
		entries = append(entries, Entry{KeyName(pair[0]), pair[0], pair[1]})
	}
	return entries
}

// IsMerge reports whether the entry is a "<<" that merges other mappings.
func (e Entry) IsMerge() bool { return isMerge(e.Key) }

func isMerge(key *Node) bool { return key.Tag == yaml.MergeTag && key.Value == "<<" }

func isMergeable(value *Node) bool {
	if value.Kind == yaml.SequenceNode {
		return !slices.ContainsFunc(value.Content, func(item *Node) bool { return TypeOf(item) != Mapping })
	}
	return TypeOf(value) == Mapping
}

func appendMerged(entries []Entry, mapping *Node) []Entry {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		switch {
		case !isMerge(key):
			entries = append(entries, Entry{KeyName(key), key, value})
		case value.Kind == yaml.SequenceNode:
			// In a list of merges the earlier wins.
			for _, merged := range slices.Backward(value.Content) {
				entries = appendMerged(entries, Resolve(merged))
			}
		default:
			entries = appendMerged(entries, Resolve(value))
		}
	}
	return entries
}

// keepLast drops, in place, each entry whose name comes again later.
func keepLast(entries []Entry) []Entry {
	const scanUpTo = 24
	var last map[string]int
	if len(entries) > scanUpTo {
		last = make(map[string]int, len(entries))
		for i, e := range entries {
			last[e.Name] = i
		}
	}
	kept := entries[:0]
	for i, e := range entries {
		if last != nil && last[e.Name] == i || last == nil && Find(entries[i+1:], e.Name) < 0 {
			kept = append(kept, e)
		}
	}
	return kept
}

// Find gives the index of the first entry with a name, or -1.
func Find(entries []Entry, name string) int {
	for i := range entries {
		if entries[i].Name == name {
			return i
		}
	}
	return -1
}

// lookup gives the key and value that a mapping has for a name.
func lookup(n *Node, name string) (key, value *Node) {
	if n = Resolve(n); n == nil || n.Kind != yaml.MappingNode {
		return nil, nil
	}
	for i := len(n.Content) - 2; i >= 0; i -= 2 {
		key, value = n.Content[i], n.Content[i+1]
		if !isMerge(key) {
			if KeyName(key) == name {
				return key, value
			}
			continue
		}
		merged := Items(value)
		if merged == nil {
			merged = []*Node{value}
		}
		for _, mapping := range merged {
			if key, value := lookup(mapping, name); key != nil {
				return key, value
			}
		}
	}
	return nil, nil
}

// Get follows keys down from n. It gives nil where one is absent, and never an alias.
func Get(n *Node, names ...string) *Node {
	for _, name := range names {
		_, n = lookup(n, name)
	}
	return Resolve(n)
}

// At follows a path down from n. It gives the value, which may be an alias, and its key if it has one.
// Both are nil where the path leads nowhere.
func At(n *Node, path Path) (key, value *Node) {
	value = n
	for _, step := range path {
		if !step.IsIndex() {
			key, value = lookup(value, step.Key)
		} else if items := Items(value); step.Index < len(items) {
			key, value = nil, items[step.Index]
		} else {
			return nil, nil
		}
	}
	return key, value
}

// IsEmpty reports whether n is absent, null, {} or [].
func IsEmpty(n *Node) bool {
	return !TypeOf(n).IsScalar() && (n == nil || len(Resolve(n).Content) == 0)
}

// Walk visits a tree as the cluster reads it, each node before those below it.
func Walk(root *Node, visit func(*Node, Path)) { walk(root, nil, visit) }

func walk(n *Node, path Path, visit func(*Node, Path)) {
	visit(n, path)
	for _, entry := range Entries(n) {
		walk(entry.Value, path.Key(entry.Name), visit)
	}
	for i, item := range Items(n) {
		walk(item, path.Index(i), visit)
	}
}
