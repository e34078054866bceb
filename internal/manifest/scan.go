package manifest

import (
	"bytes"
	"regexp"
	"sort"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// comment runs from a "#" to the end of its line.
type comment struct {
	text string
	line int
	// start is -1 inside a string, where the comment is also data.
	start int
}

// scan is the comments of a text. The parser drops some and places none, so they are sought between its scalars.
// Those of YAML in a string count too: they cancel out unless an edit changes that string.
type scan struct {
	layout
	comments []comment
	scalars  []extentOfText
	at       int
}

type extentOfText struct{ start, end int }

// noComment matches what hides a "#" in a template, which has no tree.
var noComment = regexp.MustCompile(`\{\{(?s:.*?)\}\}|"[^"\n]*"|'[^'\n]*'|[^\s#]#+`)

func scanComments(text []byte, root *Node, firstLine int) *scan {
	s := &scan{layout: layout{lineIndex: indexLines(text), firstLine: firstLine}}
	if root != nil {
		visit(root, s.scalar)
	} else {
		for _, hidden := range noComment.FindAllIndex(text, -1) {
			if s.upTo(hidden[0]); s.at == hidden[0] {
				s.at = hidden[1]
			}
		}
	}
	s.upTo(len(text))
	return s
}

// upTo passes over text that has no scalar.
func (s *scan) upTo(end int) {
	for s.at < end {
		if s.text[s.at] != '#' {
			s.at++
			continue
		}
		line, start := s.lineOf(s.at), s.at
		s.at = s.end(line)
		s.comments = append(s.comments, comment{string(bytes.TrimSpace(s.text[start:s.at])), line, start})
	}
}

func (s *scan) scalar(n *Node) {
	if n.Kind != yaml.ScalarNode || n.Value == "" && n.Style&(quotedStyles|blockStyles) == 0 {
		return
	}
	// A node starts at its anchor or tag, and comments may follow those.
	for s.upTo(s.offsetOf(n)); s.at < len(s.text) && strings.IndexByte("&!# \t\r\n", s.text[s.at]) >= 0; s.upTo(s.at + 1) {
		if c := s.text[s.at]; c == '&' || c == '!' {
			s.at += max(bytes.IndexAny(s.text[s.at:], " \t\r\n"), 0)
		}
	}
	start, line := s.at, s.lineOf(s.at)
	switch {
	case start == len(s.text):
	case n.Style&quotedStyles != 0:
		s.at = min(closingQuote(s.text, start)+1, len(s.text))
	case n.Style&blockStyles != 0:
		s.upTo(s.end(line))
		start = s.at
		s.pass(n.Value)
		last := s.lineOf(s.at) + max(strings.Count(n.Value[len(strings.TrimRight(n.Value, " \t\n")):], "\n")-1, 0)
		s.at = max(s.at, s.end(last))
	default:
		s.pass(n.Value)
	}
	s.scalars = append(s.scalars, extentOfText{start, s.at})
	for _, c := range commentsInString(n) {
		if n.Style&yaml.LiteralStyle == 0 {
			c.line = 0
		}
		s.comments = append(s.comments, comment{c.text, line + c.line, -1})
	}
}

// pass goes over a scalar that has no escapes, and so differs from its value only in white space.
func (s *scan) pass(value string) {
	for word := range strings.FieldsSeq(value) {
		s.at = min(len(s.text)-len(bytes.TrimLeftFunc(s.text[s.at:], unicode.IsSpace))+len(word), len(s.text))
	}
}

func commentsInString(n *Node) []comment {
	if !strings.Contains(n.Value, "#") {
		return nil
	}
	root, err := parse([]byte(n.Value), 1)
	isProse := root != nil && root.Kind == yaml.ScalarNode && root.Style == 0 && !strings.Contains(n.Value, "\n")
	if isProse || err != nil && !strings.Contains(n.Value, "{{") {
		return nil
	}
	return scanComments([]byte(n.Value), root, 1).comments
}

// scalarAround gives the end of the scalar that a comment at an offset would break, or -1.
func (s *scan) scalarAround(offset int) int {
	i := sort.Search(len(s.scalars), func(i int) bool { return s.scalars[i].end > offset })
	if i == len(s.scalars) || s.scalars[i].start >= offset {
		return -1
	}
	return s.scalars[i].end
}
