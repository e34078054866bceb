package manifest

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"go.yaml.in/yaml/v3"
)

// The reasons for which Splice refuses.
var (
	ErrShared   = errors.New("an anchor shares this part with another place, which the edit would change too")
	ErrNotExact = errors.New("the edit cannot be written without changing something else")
)

// Note is a comment to write above the key at a path. Flow style has no room for one.
type Note struct {
	Path Path
	Text string
}

// Splice gives the edits of the file that turn the document's tree, before, into after. What is moved keeps its
// text and every comment stays. The edited text is parsed again, and refused unless it reads as after.
func (d Document) Splice(before, after *Node, notes ...Note) ([]Edit, error) {
	if before == after {
		return nil, nil
	}
	if before == nil || after == nil {
		return nil, ErrNotExact
	}
	if breaksSharing(before, after) {
		return nil, ErrShared
	}
	text := rewrite(d, before, after, notes)
	edits := lineEdits(d.Text, text)
	edits = keepComments(edits, d.Text, text, before)
	text, err := applyEdits(d.Text, edits)
	if err != nil {
		return nil, err
	}
	if again, err := parse(text, d.Line); err != nil || !Equal(again, after) || !staysOneDocument(d.Text, text) {
		return nil, ErrNotExact
	}
	for i := range edits {
		edits[i].Start += d.Offset
		edits[i].End += d.Offset
	}
	return edits, nil
}

// staysOneDocument reports whether edited text neither gains a separator nor runs into the next one.
func staysOneDocument(before, after []byte) bool {
	newline := []byte("\n")
	return nextSeparator(after, 0) == len(after) && (bytes.HasSuffix(after, newline) || !bytes.HasSuffix(before, newline))
}

// breaksSharing reports whether after drops an alias, or holds one whose anchor was changed under it.
func breaksSharing(before, after *Node) bool {
	aliases, broken := 0, false
	visit(before, func(n *Node) {
		if n.Kind == yaml.AliasNode {
			aliases++
		}
	})
	anchors := map[string]*Node{}
	visit(after, func(n *Node) {
		if n.Kind == yaml.AliasNode {
			aliases--
			broken = broken || anchors[n.Value] == nil || !Equal(anchors[n.Value], n.Alias)
		} else if n.Anchor != "" {
			anchors[n.Anchor] = n
		}
	})
	return broken || aliases > 0
}

// lineEdits gives the whole lines in which two texts differ.
func lineEdits(before, after []byte) []Edit {
	var edits []Edit
	for _, edit := range udiff.Lines(string(before), string(after)) {
		edits = append(edits, Edit{edit.Start, edit.End, edit.New})
	}
	return edits
}

// keepComments writes, above the first edit, the comments that went with a removed key.
func keepComments(edits []Edit, before, after []byte, root *Node) []Edit {
	if len(edits) == 0 {
		return edits
	}
	var removed, added strings.Builder
	for _, edit := range edits {
		removed.Write(before[edit.Start:edit.End])
		added.WriteString(edit.Text)
	}
	kept := commentTails(added.String())
	var lost []string
	for tail, count := range commentTails(removed.String()) {
		if count > kept[tail] {
			lost = append(lost, tail)
		}
	}
	if len(lost) == 0 {
		return edits
	}
	indent := strings.Repeat(" ", indentOf(after[edits[0].Start:]))
	var comments strings.Builder
	visit(root, func(n *Node) {
		for comment := range strings.SplitSeq(n.HeadComment+"\n"+n.LineComment+"\n"+n.FootComment, "\n") {
			if at := slices.Index(lost, strings.TrimSpace(comment)); at >= 0 {
				comments.WriteString(indent + lost[at] + lineEnd(before))
				lost = slices.Delete(lost, at, at+1)
			}
		}
	})
	edits[0].Text = comments.String() + edits[0].Text
	return edits
}

// commentTails counts whatever may be a comment in a text: the rest of a line from a "#" after a space.
func commentTails(text string) map[string]int {
	const mostInALine = 4
	tails := map[string]int{}
	for line := range strings.Lines(text) {
		for at, found := 0, 0; at < len(line) && found < mostInALine; at++ {
			if line[at] == '#' && (at == 0 || line[at-1] == ' ' || line[at-1] == '\t') {
				tails[strings.TrimSpace(line[at:])]++
				found++
			}
		}
	}
	return tails
}

func lineEnd(text []byte) string {
	if at := bytes.IndexByte(text, '\n'); at > 0 && text[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
