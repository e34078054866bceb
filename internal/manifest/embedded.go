package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// ParseString reads the YAML or JSON inside a string. The nodes of a "|" block get their line in the file
// and no column; those of any other string get the string's position. JSON is restyled as block YAML.
func ParseString(scalar *Node) (*Node, error) {
	scalar = Resolve(scalar)
	root, err := parse([]byte(Text(scalar)), scalar.Line+1)
	if root == nil {
		return nil, err
	}
	restyle := root.Style&yaml.FlowStyle != 0
	visit(root, func(n *Node) {
		n.Column = 0
		if scalar.Style&yaml.LiteralStyle == 0 || scalar.Line == 0 {
			n.Line, n.Column = scalar.Line, scalar.Column
		}
		switch {
		case restyle && n.Style&quotedStyles != 0 && TypeOf(n) == String:
			n.Style = NewString(n.Value).Style
		case restyle:
			n.Style &^= yaml.FlowStyle
		}
	})
	return root, nil
}

// visit calls f for n and every node written inside it.
func visit(n *Node, f func(*Node)) {
	f(n)
	for _, child := range n.Content {
		visit(child, f)
	}
}

// Embedded is a file inside a string of another file, such as the values in a ConfigMap.
type Embedded struct {
	// File is the string's content. Its documents parse and splice like any other.
	File *File

	outer        Document
	root, scalar *Node
}

// Embed opens a string of the document's tree as a file.
func (d Document) Embed(root, scalar *Node) (*Embedded, error) {
	file, err := Decode(d.File.Name, []byte(Text(scalar)))
	if err != nil {
		return nil, err
	}
	return &Embedded{file, d, root, Resolve(scalar)}, nil
}

// Position maps a position in the embedded file to the outer one. Only a "|" block keeps its lines:
// for any other string it gives the start of the string.
func (e *Embedded) Position(line, column int) (outerLine, outerColumn int) {
	if e.scalar.Style&yaml.LiteralStyle == 0 {
		return e.scalar.Line, e.scalar.Column
	}
	outerLine = e.scalar.Line + line
	return outerLine, max(column, 1) + max(len(e.outer.File.Line(outerLine))-len(e.File.Line(line)), 0)
}

// Edits turns edits of the embedded file into edits of the outer one.
func (e *Embedded) Edits(inner []Edit) ([]Edit, error) {
	text, err := e.File.Apply(inner)
	if err != nil {
		return nil, err
	}
	changed := *e.scalar
	changed.Value = string(text)
	if changed.Style&quotedStyles == 0 && strings.Contains(changed.Value, "\n") {
		changed.Style = yaml.LiteralStyle
	}
	return e.outer.Splice(e.root, Replace(e.root, e.scalar, &changed))
}
