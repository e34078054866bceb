package manifest

import (
	"bytes"
	"slices"

	"go.yaml.in/yaml/v3"
)

// piece is the text of one entry or item of a block collection. The parser gives only where nodes start,
// so a piece runs up to the next one, less the comments that stand above that.
type piece struct {
	key, value *Node // key is nil for an item
	// lead is where the comments above start, start is at the key or dash, and end is past the last line.
	lead, start, end int
	indent           int
	children         []*piece
}

// layout knows where each part of a document was written.
type layout struct {
	lineIndex
	firstLine int
	// byLine finds a piece again after its nodes were moved or copied.
	byLine map[int][]*piece
	// cursor saves counting a long line from its start for each node on it.
	cursor struct{ line, column, offset int }
}

func isBlockCollection(n *Node) bool { return len(n.Content) > 0 && n.Style&yaml.FlowStyle == 0 }

func (l *layout) offsetOf(n *Node) int {
	line, c := n.Line-l.firstLine+1, &l.cursor
	if c.line != line || c.column > n.Column {
		c.line, c.column, c.offset = line, 1, l.start(line)
	}
	rest := lineIndex{l.text[c.offset:l.start(line+1)], []int{0}}
	c.offset += rest.offset(1, n.Column-c.column+1)
	c.column = max(n.Column, 1)
	return c.offset
}

// divide finds the children of a piece, and theirs.
func (l *layout) divide(parent *piece) {
	if parent.value.Style&yaml.LiteralStyle != 0 {
		l.divideLiteral(parent)
	}
	if !isBlockCollection(parent.value) {
		return
	}
	for _, child := range childrenOf(parent.value) {
		p := &piece{key: child.Key, value: child.Value}
		if p.key != nil {
			p.start = l.offsetOf(p.key)
		} else {
			p.start = l.dashBefore(l.offsetOf(p.value))
		}
		p.indent = p.start - l.start(l.lineOf(p.start))
		p.lead = l.leadOf(p.start, parent.start, p.indent, len(parent.children) == 0)
		parent.children = append(parent.children, p)
	}
	end := l.leadOf(parent.end, parent.start, parent.children[0].indent, false)
	for _, p := range slices.Backward(parent.children) {
		p.end = max(end, p.start)
		end = p.lead
	}
	for _, p := range parent.children {
		line := headOf(p.key, p.value).Line
		l.byLine[line] = append(l.byLine[line], p)
		l.divide(p)
	}
}

// divideLiteral lays out the YAML in a "|" block, so that it keeps its text when it stops being a string.
func (l *layout) divideLiteral(p *piece) {
	from := l.start(p.value.Line - l.firstLine + 2)
	if from >= p.end {
		return
	}
	if root, _ := parse(l.text[from:p.end], p.value.Line+1); root != nil && isBlockCollection(root) {
		inner := &piece{value: root, start: from - 1, end: p.end}
		l.divide(inner)
		p.children = inner.children
	}
}

// childrenOf gives the entries of a mapping, or the items of a list as entries with no key.
func childrenOf(n *Node) []Entry {
	if n.Kind == yaml.MappingNode {
		return WrittenEntries(n)
	}
	items := make([]Entry, len(n.Content))
	for i, item := range n.Content {
		items[i].Value = item
	}
	return items
}

func headOf(key, value *Node) *Node {
	if key != nil {
		return key
	}
	return value
}

// dashBefore finds the dash of the item whose value starts at an offset.
func (l *layout) dashBefore(offset int) int {
	for line := l.lineOf(offset); line > 0; line-- {
		start := l.start(line)
		before, _, _ := bytes.Cut(l.text[start:min(offset, l.start(line+1))], []byte("#"))
		if at := bytes.LastIndexByte(before, '-'); at >= 0 {
			return start + at
		}
	}
	return offset
}

// leadOf goes up from an offset over blank lines and comments, but not to the line of floor.
// A comment deeper than indent belongs to the piece above, or is the text of its block scalar.
func (l *layout) leadOf(offset, floor, indent int, first bool) int {
	line := l.lineOf(offset)
	if len(bytes.TrimSpace(l.text[l.start(line):offset])) > 0 {
		return offset // It follows a dash.
	}
	for ; line > 1 && l.start(line-1) > floor; line-- {
		above := l.line(line - 1)
		text := bytes.TrimSpace(above)
		if len(text) > 0 && (text[0] != '#' || !first && indentOf(above) > indent) {
			break
		}
	}
	return l.start(line)
}

// find gives the piece that an entry or item was read from, or nil.
func (l *layout) find(key, value *Node) *piece {
	head := headOf(key, value)
	for _, p := range l.byLine[head.Line] {
		written := headOf(p.key, p.value)
		if (p.key == nil) == (key == nil) && written.Kind == head.Kind && (head.Column == 0 || head.Column == written.Column) {
			return p
		}
	}
	return nil
}

// sameText reports whether two nodes are written alike.
func sameText(a, b *Node) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Style == b.Style && a.Value == b.Value && a.Anchor == b.Anchor &&
		slices.EqualFunc(a.Content, b.Content, sameText)
}
