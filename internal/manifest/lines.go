package manifest

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

// lineBreaks are what the YAML parser counts as the end of a line. CRLF counts once.
const lineBreaks = "\n\r\u0085\u2028\u2029"

// lineIndex converts between offsets and the parser's positions, whose columns count code points.
type lineIndex struct {
	text   []byte
	starts []int
}

func indexLines(text []byte) lineIndex {
	breaks := countBreaks(text)
	starts := make([]int, 1, breaks+1)
	onlyNewlines := breaks == bytes.Count(text, []byte("\n"))
	for at := 0; len(starts) <= breaks; at++ {
		if onlyNewlines {
			at += bytes.IndexByte(text[at:], '\n')
		}
		if size := breakAt(text, at); size > 0 {
			at += size - 1
			starts = append(starts, at+1)
		}
	}
	return lineIndex{text, starts}
}

// breakAt gives the length of the line break at an offset, or 0.
func breakAt(text []byte, at int) int {
	switch text[at] {
	case '\n':
		return 1
	case '\r':
		if at+1 < len(text) && text[at+1] == '\n' {
			return 2
		}
		return 1
	case 0xC2, 0xE2:
		if r, size := utf8.DecodeRune(text[at:]); r == '\u0085' || r == '\u2028' || r == '\u2029' {
			return size
		}
	}
	return 0
}

func countBreaks(text []byte) int {
	count := 0
	for _, r := range lineBreaks {
		var encoded [utf8.UTFMax]byte
		found := bytes.Count(text, utf8.AppendRune(encoded[:0], r))
		if r == '\r' && found > 0 {
			found -= bytes.Count(text, []byte("\r\n"))
		}
		count += found
	}
	return count
}

// start gives the offset of a line's first byte; past the last line, the length of the text.
func (x lineIndex) start(number int) int {
	if number > len(x.starts) {
		return len(x.text)
	}
	return x.starts[max(number, 1)-1]
}

func (x lineIndex) line(number int) []byte {
	if number < 1 {
		return nil
	}
	return bytes.TrimRight(x.text[x.start(number):x.start(number+1)], lineBreaks)
}

// end gives the offset of a line's break.
func (x lineIndex) end(number int) int { return x.start(number) + len(x.line(number)) }

// lineOf gives the number of the line that holds an offset.
func (x lineIndex) lineOf(offset int) int {
	line, _ := slices.BinarySearch(x.starts, offset+1)
	return line
}

func (x lineIndex) position(offset int) (line, column int) {
	line = x.lineOf(offset)
	return line, utf8.RuneCount(x.text[x.start(line):offset]) + 1
}

func (x lineIndex) offset(line, column int) int {
	at, end := x.start(line), x.start(line+1)
	for ; column > 1 && at < end; column-- {
		_, size := utf8.DecodeRune(x.text[at:])
		at += size
	}
	return at
}

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
