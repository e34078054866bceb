package manifest

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// span is the text of one entry or item of a flow collection.
type span struct {
	Entry
	start, end int
}

// flow writes after in the place of the flow node before, and copies the text of what they share.
func (w *writer) flow(before, after *Node) {
	start := w.offsetOf(before)
	switch {
	case sameText(before, after):
		w.out = append(w.out, w.text[start:flowEnd(w.text, start)]...)
	case before.Kind == after.Kind && len(before.Content) > 0 && len(after.Content) > 0:
		w.flowChildren(before, after, start)
	default:
		w.flowValue(after)
	}
}

func (w *writer) flowChildren(before, after *Node, start int) {
	type position struct{ line, column int }
	var spans []span
	written := map[position]int{}
	for i, child := range childrenOf(before) {
		head := headOf(child.Key, child.Value)
		from := w.offsetOf(head)
		spans = append(spans, span{child, from, max(from, flowEnd(w.text, w.offsetOf(child.Value)))})
		written[position{head.Line, head.Column}] = i
	}
	between := func(from, to int) string { return string(w.text[from:max(from, to)]) }
	opening := between(start, spans[0].start)
	w.write(opening)
	for n, child := range childrenOf(after) {
		head := headOf(child.Key, child.Value)
		i, known := written[position{head.Line, head.Column}]
		switch {
		case n == 0:
		case known && i > 0:
			w.write(between(spans[i-1].end, spans[i].start))
		case strings.Contains(opening, "\n"):
			w.write(",", w.eol, opening[strings.LastIndexByte(opening, '\n')+1:])
		default:
			w.write(", ")
		}
		switch old := spans[i]; {
		case !known || !sameText(old.Key, child.Key):
			w.flowEntry(child)
		case sameText(old.Value, child.Value):
			w.write(between(old.start, old.end))
		case TypeOf(old.Value) == Null:
			w.flowEntry(child) // It may have had no colon.
		default:
			w.write(between(old.start, w.offsetOf(old.Value)))
			w.flow(old.Value, child.Value)
		}
	}
	w.write(between(spans[len(spans)-1].end, flowEnd(w.text, start)))
}

func (w *writer) flowEntry(e Entry) {
	if e.Key != nil {
		w.flowValue(e.Key)
		w.write(": ")
	}
	w.flowValue(e.Value)
}

// flowValue writes a node anew. A JSON document stays JSON, and indented if it was.
func (w *writer) flowValue(n *Node) {
	if !w.json {
		w.write(strings.TrimSuffix(strings.TrimPrefix(inline(NewList(n)), "["), "]"))
		return
	}
	text := JSON(n)
	if lineStart := bytes.LastIndexByte(w.out, '\n') + 1; lineStart > 0 {
		var indented bytes.Buffer
		if json.Indent(&indented, text, leadingSpace(w.out[lineStart:]), leadingSpace(w.line(2))) == nil {
			text = bytes.ReplaceAll(indented.Bytes(), []byte("\n"), []byte(w.eol))
		}
	}
	w.out = append(w.out, text...)
}

func leadingSpace(line []byte) string {
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))])
}

// inline writes a node on one line.
func inline(n *Node) string {
	if n.Kind == yaml.ScalarNode && n.Style == 0 && n.Anchor == "" && isBareWord(n.Value) {
		return n.Value // The encoder costs more to set up than all the rest of a splice.
	}
	text, _ := yaml.Marshal(oneLine(n)) // On an error, the empty text fails Splice's comparison.
	return strings.TrimSuffix(string(text), "\n")
}

func isBareWord(text string) bool {
	return text != "" && text[0] >= '0' && !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./-_", r)
	})
}

func oneLine(n *Node) *Node {
	flat := &Node{Kind: n.Kind, Style: n.Style, Value: n.Value, Anchor: n.Anchor, Alias: n.Alias}
	if n.Style&yaml.TaggedStyle != 0 {
		flat.Tag = n.Tag
	}
	switch {
	case n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode:
		flat.Style |= yaml.FlowStyle
	case n.Style&blockStyles != 0 || strings.ContainsAny(n.Value, lineBreaks):
		flat.Style = yaml.DoubleQuotedStyle
	case n.Value == "" && n.Style == 0:
		flat.Value = "null"
	}
	for _, child := range n.Content {
		flat.Content = append(flat.Content, oneLine(child))
	}
	return flat
}

// flowEnd gives the end of the node that starts at an offset: a flow collection, or a scalar inside one.
func flowEnd(text []byte, start int) int {
	end, depth := start, 0
	tokenStart := true
	for at := start; at < len(text); at++ {
		c := text[at]
		switch {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#' && at > 0 && text[at-1] <= ' ':
			at += max(bytes.IndexByte(text[at:], '\n'), 0)
			continue
		case (c == '"' || c == '\'') && tokenStart:
			at = closingQuote(text, at)
		case c == '[' || c == '{':
			depth++
		case (c == ']' || c == '}' || c == ',') && depth == 0:
			return end
		case c == ']' || c == '}':
			if depth--; depth == 0 {
				return at + 1
			}
		}
		end, tokenStart = min(at+1, len(text)), strings.IndexByte("[{,:", c) >= 0
	}
	return end
}

func closingQuote(text []byte, open int) int {
	for at := open + 1; at < len(text); at++ {
		switch {
		case text[open] == '"' && text[at] == '\\', text[open] == '\'' && bytes.HasPrefix(text[at:], []byte("''")):
			at++
		case text[at] == text[open]:
			return at
		}
	}
	return len(text)
}
