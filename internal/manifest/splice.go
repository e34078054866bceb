package manifest

import (
	"bytes"
	"errors"

	"github.com/aymanbagabas/go-udiff"
)

// The reasons for which Splice refuses.
var (
	ErrShared      = errors.New("an anchor shares this part with another place, which the edit would change too")
	ErrNotExact    = errors.New("the edit cannot be written without changing something else")
	ErrCommentLost = errors.New("a comment would be lost")
)

// Note is a comment to write above the key at a path. Flow style has no room for one.
type Note struct {
	Path Path
	Text string
}

// Splice gives the edits of the file that turn the document's tree, before, into after. What is moved keeps its
// text. The edited text is parsed again, and refused unless it reads as after and has every comment exactly once.
func (d Document) Splice(before, after *Node, notes ...Note) ([]Edit, error) {
	if before == after {
		return nil, nil
	}
	if before == nil || after == nil {
		return nil, ErrNotExact
	}
	after, err := share(before, after)
	if err != nil {
		return nil, err
	}
	text := rewrite(d, before, after, notes)
	written := d.reread(text, after)
	if written == nil {
		return nil, ErrNotExact
	}
	if text, err = d.keepComments(text, before, after, written, notes); err != nil {
		return nil, err
	}
	edits := lineEdits(d.Text, text)
	for i := range edits {
		edits[i].Start += d.Offset
		edits[i].End += d.Offset
	}
	return edits, nil
}

// reread gives the tree of an edited text, or nil unless that reads as intended.
func (d Document) reread(text []byte, intended *Node) *Node {
	written, err := parse(text, d.Line)
	if err != nil || !Equal(written, intended) || !staysOneDocument(d.Text, text) {
		return nil
	}
	return written
}

// keepComments gives the edited text with each comment of the document as often as that has it.
func (d Document) keepComments(text []byte, before, after, written *Node, notes []Note) ([]byte, error) {
	if bytes.IndexByte(d.Text, '#') < 0 {
		return text, nil
	}
	k := keeper{before: scanComments(d.Text, before, d.Line), after: scanComments(text, written, d.Line), moved: map[int]lineRange{}}
	k.follow(after, written)
	lost, repeated := k.compare(notes)
	if len(lost)+len(repeated) == 0 {
		return text, nil
	}
	text = k.mend(lost, repeated)
	if written = d.reread(text, after); written == nil || isJSON(d.Text) {
		return nil, ErrCommentLost
	}
	k.after = scanComments(text, written, d.Line)
	if lost, repeated = k.compare(notes); len(lost)+len(repeated) > 0 {
		return nil, ErrCommentLost
	}
	return text, nil
}

// staysOneDocument reports whether edited text neither gains a separator nor runs into the next one.
func staysOneDocument(before, after []byte) bool {
	newline := []byte("\n")
	return nextSeparator(after, 0) == len(after) && (bytes.HasSuffix(after, newline) || !bytes.HasSuffix(before, newline))
}

// lineEdits gives the whole lines in which two texts differ.
func lineEdits(before, after []byte) []Edit {
	var edits []Edit
	for _, edit := range udiff.Lines(string(before), string(after)) {
		edits = append(edits, Edit{edit.Start, edit.End, edit.New})
	}
	return edits
}

func lineEnd(text []byte) string {
	if at := bytes.IndexByte(text, '\n'); at > 0 && text[at-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}
