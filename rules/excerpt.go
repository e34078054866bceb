package rules

import (
	"bytes"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

const (
	maxExcerptBytes = 240
	// diffContext is how many unchanged lines a diff shows around a change.
	diffContext = 3
)

// excerpt gives lines of the document's file, or nothing if they could show a secret.
func (d *document) excerpt(from, to int) []SourceLine {
	if from < 1 || d.holdsSecret() {
		return nil
	}
	var lines []SourceLine
	for number := from; number <= to; number++ {
		start := d.File.Offset(number, 1)
		if start < d.Offset {
			return nil // The line starts in another document of a JSON stream.
		}
		end := min(d.File.Offset(number+1, 1), d.Offset+len(d.Text), start+maxExcerptBytes)
		text := strings.TrimRight(string(d.File.Text[start:max(start, end)]), "\r\n")
		lines = append(lines, SourceLine{number, strings.ToValidUTF8(text, "")})
	}
	return lines
}

// holdsSecret reads the text, not the nodes, since the document may not parse.
func (d *document) holdsSecret() bool {
	if d.secret == unread {
		d.secret = harmless
		if namesSecret(d.Text) {
			d.secret = sensitive
		}
	}
	return d.secret == sensitive
}

// secrecy is what is known of whether a document holds a Secret.
type secrecy uint8

const (
	unread secrecy = iota
	harmless
	sensitive
)

func namesSecret(text []byte) bool {
	for at := 0; ; at += len("Secret") {
		i := bytes.Index(text[at:], []byte("Secret"))
		if i < 0 {
			return bytes.Contains(text, []byte("stringData"))
		}
		at += i
		if bytes.HasSuffix(bytes.TrimRight(text[:at], " \t\r\n\"':"), []byte("kind")) {
			return true
		}
	}
}

// nearSecret reports whether a diff of a file's edits, which are in order, would show a line of a Secret.
func nearSecret(file *manifest.File, edits []manifest.Edit) bool {
	var changed []int
	for _, edit := range edits {
		from, _ := file.Position(edit.Start)
		to, _ := file.Position(edit.End)
		changed = append(changed, from, to)
	}
	return slices.ContainsFunc(file.Split(), func(d manifest.Document) bool {
		last, _ := file.Position(d.Offset + len(d.Text))
		next, _ := slices.BinarySearch(changed, d.Line-diffContext)
		return next < len(changed) && changed[next] <= last+diffContext && namesSecret(d.Text)
	})
}

// publicEdits gives edits by line and column, or nothing if they could show a secret.
func (d *document) publicEdits(edits []manifest.Edit) []Edit {
	if d.holdsSecret() {
		return nil
	}
	public := make([]Edit, len(edits))
	for i, edit := range edits {
		e := &public[i]
		e.Line, e.Column = d.File.Position(edit.Start)
		e.EndLine, e.EndColumn = d.File.Position(edit.End)
		e.Text = edit.Text
	}
	return public
}
