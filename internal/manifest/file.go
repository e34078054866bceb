// Package manifest reads YAML and JSON as a Kubernetes cluster does, with positions,
// and writes changes back without touching any other byte.
//
// Trees are never changed in place. With, Without and Replace give a new tree that shares
// the untouched nodes, and Document.Splice turns the difference into text edits.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// File is a stream of documents. It is safe for concurrent use.
type File struct {
	Name string
	// Text is the content as UTF-8 with no byte order mark. Line ends are as they were.
	Text []byte

	encoding  encoding.Encoding // nil for plain UTF-8
	lines     func() lineIndex
	documents func() []Document
}

// Edit replaces Text[Start:End] of a File.
type Edit struct {
	Start, End int
	Text       string
}

// ErrOverlap is returned for different edits that touch the same text.
var ErrOverlap = errors.New("two fixes change the same lines")

// Decode reads UTF-8, or UTF-16 with a byte order mark. Its error is a *SyntaxError.
func Decode(name string, data []byte) (*File, error) {
	if len(data) > MaxFileBytes {
		return nil, &SyntaxError{Line: 1, Limit: true, Cause: fmt.Sprintf("the input is larger than the limit of %d MiB", MaxFileBytes>>20)}
	}
	f := &File{Name: name, Text: data}
	f.lines = sync.OnceValue(func() lineIndex { return indexLines(f.Text) })
	f.documents = sync.OnceValue(f.split)
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		f.encoding, f.Text = unicode.UTF8BOM, data[3:]
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return f.fromUTF16(unicode.LittleEndian)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return f.fromUTF16(unicode.BigEndian)
	}
	if at := bytes.IndexByte(f.Text, 0); at >= 0 {
		return nil, f.errorAt(at, "a NUL byte: this is binary data, or UTF-16 with no byte order mark")
	}
	if !utf8.Valid(f.Text) {
		at := firstInvalidRune(f.Text)
		return nil, f.errorAt(at, fmt.Sprintf("byte 0x%02X is not valid UTF-8", f.Text[at]))
	}
	return f, nil
}

func (f *File) fromUTF16(order unicode.Endianness) (*File, error) {
	data := f.Text
	f.encoding = unicode.UTF16(order, unicode.UseBOM)
	text, err := f.encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, &SyntaxError{Line: 1, Cause: "not valid UTF-16: " + err.Error()}
	}
	f.Text = text
	// The decoder replaces what it cannot read, which a fix would then write back.
	if again, err := f.encoding.NewEncoder().Bytes(text); len(text) > 0 && (err != nil || !bytes.Equal(again, data)) {
		return nil, f.errorAt(max(0, bytes.IndexRune(text, utf8.RuneError)), "not valid UTF-16")
	}
	return f, nil
}

func firstInvalidRune(text []byte) int {
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

func (f *File) errorAt(offset int, cause string) *SyntaxError {
	line, column := f.Position(offset)
	return &SyntaxError{Line: line, Column: column, Cause: cause}
}

// Position gives the line and column of an offset in Text.
func (f *File) Position(offset int) (line, column int) { return f.lines().position(offset) }

// Offset gives the offset in Text of a line and column.
func (f *File) Offset(line, column int) int { return f.lines().offset(line, column) }

// Line gives a line without its line end, or "" if there is no such line.
func (f *File) Line(number int) string { return string(f.lines().line(number)) }

// Apply makes the edits and gives the whole file in its own encoding. Equal edits count once.
func (f *File) Apply(edits []Edit) ([]byte, error) {
	text, err := applyEdits(f.Text, edits)
	if err != nil || f.encoding == nil {
		return text, err
	}
	return f.encoding.NewEncoder().Bytes(text)
}

func applyEdits(text []byte, edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int {
		if a.Start != b.Start {
			return a.Start - b.Start
		}
		return a.End - b.End
	})
	out := make([]byte, 0, len(text))
	done := 0
	for _, edit := range slices.Compact(edits) {
		if edit.Start < done {
			return nil, ErrOverlap
		}
		out = append(append(out, text[done:edit.Start]...), edit.Text...)
		done = edit.End
	}
	return append(out, text[done:]...), nil
}
