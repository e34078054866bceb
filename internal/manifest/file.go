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
	// Data is the content as it was read, and Text the same as UTF-8 with no byte order mark. Line ends are as they were.
	Data, Text []byte

	encoding  encoding.Encoding // nil for plain UTF-8
	lines     func() lineIndex
	documents func() []Document
	// trees holds the documents that keep their tree, by offset, each as a parser that runs once.
	trees      sync.Map
	keepsTrees bool
}

// Edit replaces Text[Start:End] of a File.
type Edit struct {
	Start, End int
	Text       string
}

// FileEdits are edits of one file, against its text as it was read.
type FileEdits struct {
	File  *File
	Edits []Edit
}

// ErrOverlap is returned for different edits that touch the same text.
var ErrOverlap = errors.New("two fixes change the same lines")

// NewFile takes text as it is, where Decode would vet it.
func NewFile(name string, text []byte) *File {
	f := &File{Name: name, Data: text, Text: text}
	f.lines = sync.OnceValue(func() lineIndex { return indexLines(f.Text) })
	f.documents = sync.OnceValue(f.split)
	return f
}

// Built gives a file of one document that a program made, and that has a tree but no text.
func Built(name string, root *Node) *File {
	f := NewFile(name, nil)
	f.trees.Store(0, parser(func() (*Node, error) { return root, nil }))
	documents := []Document{{File: f, Line: 1}}
	f.documents = func() []Document { return documents }
	return f
}

// KeepTrees makes every Parse of the file's documents a Keep. It comes before any other use.
func (f *File) KeepTrees() *File {
	f.keepsTrees = true
	return f
}

// Decode reads UTF-8, or UTF-16 with a byte order mark. Its error is a *SyntaxError.
func Decode(name string, data []byte) (*File, error) {
	if len(data) > MaxFileBytes {
		return nil, &SyntaxError{Line: 1, Limit: true, Cause: fmt.Sprintf("the input is larger than the limit of %d MiB", MaxFileBytes>>20)}
	}
	f := NewFile(name, data)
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

// LineStart gives at most some bytes of a line, at a cost that does not grow with the rest of it.
func (f *File) LineStart(number, size int) string {
	line := f.lines().line(number)
	return string(line[:min(len(line), size)])
}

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
