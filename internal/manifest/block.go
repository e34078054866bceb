package manifest

import (
	"bytes"
	"strings"

	"go.yaml.in/yaml/v3"
)

const indentStep = 2

// writer writes a tree in block style, and copies the text of each part that the layout still has.
type writer struct {
	*layout
	out   []byte
	eol   string
	json  bool
	notes map[*Node]string
	// compactLists is set where the document keeps a dash level with its key.
	compactLists bool
}

// Format writes a node as block YAML, with aliases expanded.
func Format(n *Node) string {
	w := writer{layout: &layout{}, eol: "\n"}
	if n = expanded(n); isBlockCollection(n) {
		w.children(n, 0)
		return string(w.out)
	}
	return inline(n) + "\n"
}

func expanded(n *Node) *Node {
	switch TypeOf(n) {
	case Mapping:
		entries := Entries(n)
		for i, e := range entries {
			entries[i] = Entry{Name: e.Name, Value: expanded(e.Value)}
		}
		return NewMapping(entries...)
	case List:
		var items []*Node
		for _, item := range Items(n) {
			items = append(items, expanded(item))
		}
		return NewList(items...)
	case Null:
		return NewPlain("null")
	default:
		scalar := *Resolve(n)
		scalar.Anchor = ""
		return &scalar
	}
}

// rewrite gives the document's text for the tree after.
func rewrite(d Document, before, after *Node, notes []Note) []byte {
	w := writer{eol: lineEnd(d.Text), json: isJSON(d.Text), notes: map[*Node]string{}}
	for _, note := range notes {
		if key, _ := At(after, note.Path); key != nil {
			w.notes[key] = note.Text
		}
	}
	text := d.Text
	unended := !bytes.HasSuffix(text, []byte("\n"))
	if unended {
		text = append(text[:len(text):len(text)], w.eol...)
	}
	w.layout = &layout{lineIndex: indexLines(text), firstLine: d.Line, byLine: map[int][]*piece{}}
	start := w.offsetOf(before)
	// Comments above the root, Helm's "# Source:" among them, stay at the top.
	root := &piece{value: before, start: start, end: len(text)}
	w.divide(root)
	w.compactLists = hasCompactList(root)
	switch {
	case isBlockCollection(before) && isBlockCollection(after):
		first, last := root.children[0], root.children[len(root.children)-1]
		w.out = append(w.out, text[:first.lead]...)
		w.children(after, first.indent)
		w.out = append(w.out, text[last.end:]...)
	case isBlockCollection(before):
		w.out = append(w.out, text[:start]...)
		w.write(inline(after), w.eol)
	default:
		w.out = append(w.out, text[:start]...)
		w.flow(before, after)
		w.out = append(w.out, text[flowEnd(text, start):]...)
	}
	if unended {
		return bytes.TrimSuffix(w.out, []byte(w.eol))
	}
	return w.out
}

func hasCompactList(p *piece) bool {
	for _, child := range p.children {
		if p.key != nil && child.key == nil {
			return child.indent == p.indent
		}
		if hasCompactList(child) {
			return true
		}
	}
	return false
}

func (w *writer) write(texts ...string) {
	for _, text := range texts {
		w.out = append(w.out, text...)
	}
}

func (w *writer) atLineStart() bool {
	return len(w.out) == 0 || bytes.ContainsAny(w.out[len(w.out)-1:], "\r\n")
}

// copy writes source text, with each line that it starts moved sideways by shift.
func (w *writer) copy(from, to, shift int) {
	for line := range bytes.Lines(w.text[from:max(from, to)]) {
		switch {
		case !w.atLineStart() || len(bytes.TrimRight(line, "\r\n")) == 0:
		case shift > 0:
			w.write(strings.Repeat(" ", shift))
		default:
			line = line[min(-shift, indentOf(line)):]
		}
		w.out = append(w.out, line...)
	}
}

func (w *writer) children(n *Node, indent int) {
	for _, child := range childrenOf(n) {
		w.child(child.Key, child.Value, indent)
	}
}

// child writes an entry, or an item if key is nil.
func (w *writer) child(key, value *Node, indent int) {
	p := w.find(key, value)
	if p != nil {
		w.lead(p, indent)
	}
	if w.atLineStart() {
		if note := w.notes[key]; note != "" {
			w.write(strings.Repeat(" ", indent), "# ", note, w.eol)
		}
		w.write(strings.Repeat(" ", indent))
	}
	if p == nil || !sameText(p.key, key) || !w.reuse(p, value, indent) {
		w.compose(p, key, value, indent)
	}
}

// lead writes the comments above a piece. If a dash is already on the line, they go above that.
func (w *writer) lead(p *piece, indent int) {
	lineStart := bytes.LastIndexAny(w.out, "\r\n") + 1
	dash := string(w.out[lineStart:])
	w.out = w.out[:lineStart]
	if dash != "" {
		indent = indentOf([]byte(dash))
	}
	w.copy(p.lead, p.start-p.indent, indent-p.indent)
	w.write(dash)
}

// reuse writes a piece with its own text around whatever changed inside it, if the value kept its form.
func (w *writer) reuse(p *piece, value *Node, indent int) bool {
	shift := indent - p.indent
	head := func(to int) {
		w.out = append(w.out, w.text[p.start])
		w.copy(p.start+1, to, shift)
	}
	switch old := p.value; {
	case sameText(old, value):
		head(p.end)
	case old.Kind != value.Kind || old.Anchor != value.Anchor || len(old.Content) == 0 || len(value.Content) == 0:
		return false
	case isBlockCollection(old):
		first, last := p.children[0], p.children[len(p.children)-1]
		head(first.lead)
		w.children(value, first.indent+shift)
		w.copy(last.end, p.end, shift)
	default:
		start := w.offsetOf(old)
		head(start)
		w.flow(old, value)
		w.copy(flowEnd(w.text, start), p.end, shift)
	}
	return true
}

// compose writes a key or dash anew, then the value. p is the piece that it replaces, or nil.
func (w *writer) compose(p *piece, key, value *Node, indent int) {
	if key != nil {
		w.write(inline(key), ":")
	} else {
		w.write("-")
	}
	comment := ""
	if p != nil {
		comment = w.lineComment(p)
	}
	if !isBlockCollection(value) && !fitsLiteral(value) {
		if value.Kind != yaml.ScalarNode || value.Value != "" || value.Style != 0 || value.Anchor != "" {
			w.write(" ", inline(value))
		}
		w.write(comment, w.eol)
		return
	}
	if value.Anchor != "" {
		w.write(" &", value.Anchor)
	}
	switch inner := w.innerIndent(p, key, value, indent); {
	case value.Kind == yaml.ScalarNode:
		w.literal(value.Value, comment, inner)
	case key == nil && value.Anchor == "":
		w.write(" ")
		w.children(value, indent+len("- "))
	default:
		w.write(comment, w.eol)
		w.children(value, inner)
	}
}

// lineComment gives the comment that ends the first line of a piece, with the space before it.
func (w *writer) lineComment(p *piece) string {
	line := string(w.line(w.lineOf(p.start)))
	for _, n := range []*Node{p.value, headOf(p.key, p.value)} {
		if before, ok := strings.CutSuffix(line, n.LineComment); ok && n.LineComment != "" {
			return line[len(strings.TrimRight(before, " \t")):]
		}
	}
	return ""
}

// innerIndent gives the indentation of what stands under a key: that of the lines it replaces, if it can.
func (w *writer) innerIndent(p *piece, key, value *Node, indent int) int {
	switch {
	case p != nil && len(p.children) > 0 && p.children[0].indent > p.indent && p.value.Line == headOf(p.key, p.value).Line:
		return indent + p.children[0].indent - p.indent
	case key != nil && value.Kind == yaml.SequenceNode && w.compactLists:
		return indent
	}
	return indent + indentStep
}

// fitsLiteral reports whether a string asks for a "|" block and can be one with no further indicator.
func fitsLiteral(n *Node) bool {
	return n.Style&blockStyles != 0 && strings.TrimSpace(n.Value) != "" && !strings.HasSuffix(n.Value, "\n\n") &&
		!strings.ContainsAny(strings.TrimLeft(n.Value, "\n")[:1], " \t") && !strings.ContainsAny(n.Value, lineBreaks[1:])
}

func (w *writer) literal(text, comment string, indent int) {
	w.write(" |")
	text, ended := strings.CutSuffix(text, "\n")
	if !ended {
		w.write("-")
	}
	w.write(comment, w.eol)
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			w.write(strings.Repeat(" ", indent), line)
		}
		w.write(w.eol)
	}
}
