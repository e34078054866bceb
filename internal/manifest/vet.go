package manifest

import (
	"fmt"
	"math"

	"go.yaml.in/yaml/v3"
)

// vetting is one pass over a fresh tree: it moves the lines to the file's, and refuses
// what has no JSON form or grows past a limit.
type vetting struct {
	lineShift, maxSize int
	anchored           map[*Node]extent
}

// extent is the size of a node with its aliases expanded.
type extent struct{ size, depth int }

func (v *vetting) vet(n *Node, depth int) (extent, error) {
	n.Line += v.lineShift
	e := extent{size: len(n.Value) + 1, depth: 1}
	switch n.Kind {
	case yaml.AliasNode:
		var closed bool
		if e, closed = v.anchored[n.Alias]; !closed {
			return e, errorAt(n, "an alias stands inside its own anchor")
		}
	case yaml.ScalarNode:
		if err := vetScalar(n); err != nil {
			return e, err
		}
	}
	if depth+e.depth-1 > MaxDepth {
		return e, &SyntaxError{Line: n.Line, Column: n.Column, Limit: true, Cause: tooDeep()}
	}
	for i, child := range n.Content {
		inner, err := v.vet(child, depth+1)
		if err == nil && n.Kind == yaml.MappingNode && i%2 == 1 {
			err = vetEntry(n, n.Content[i-1], child)
		}
		if err != nil {
			return e, err
		}
		e = extent{e.size + inner.size, max(e.depth, inner.depth+1)}
		if e.size > v.maxSize {
			return e, &SyntaxError{Line: child.Line, Column: child.Column, Limit: true, Cause: fmt.Sprintf("aliases expand the document past the limit of %d times its size", aliasFactor)}
		}
	}
	if n.Anchor != "" {
		if v.anchored == nil {
			v.anchored = map[*Node]extent{}
		}
		v.anchored[n] = e
	}
	return e, nil
}

func vetScalar(n *Node) error {
	if n.Style&yaml.TaggedStyle != 0 && !tagFits(n) {
		return errorAt(n, "the value does not fit its tag "+n.Tag)
	}
	if n.Tag == floatTag && TypeOf(n) == Float {
		if f := readNumber(n.Value).float; math.IsInf(f, 0) || math.IsNaN(f) {
			return errorAt(n, "JSON has no infinity or NaN; quote the value")
		}
	}
	return nil
}

func vetEntry(mapping, key, value *Node) error {
	switch {
	case key.Kind == yaml.MappingNode && key.Style&mapping.Style&yaml.FlowStyle != 0:
		e := errorAt(mapping, "an unquoted {{ }} is read as a mapping inside a mapping")
		e.Template = true
		return e
	case !TypeOf(key).IsScalar():
		return errorAt(key, "a key must be a string, not "+TypeOf(key).String())
	case isMerge(key) && !isMergeable(value):
		return errorAt(key, "<< merges only a mapping or a list of mappings")
	}
	return nil
}

func errorAt(n *Node, cause string) *SyntaxError {
	return &SyntaxError{Line: n.Line, Column: n.Column, Cause: cause}
}
