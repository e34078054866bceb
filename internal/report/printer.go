package report

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// style is the parameter of an ANSI colour sequence.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "32"
	yellow style = "1;33"
	cyan   style = "36"
)

// printer writes text that is safe on a terminal.
type printer struct {
	out   *bytes.Buffer
	color bool
}

// paint gives text with its control characters escaped, in a style if colours are on.
func (p *printer) paint(s style, text string) string {
	text = Escape(text)
	if !p.color || s == plain || text == "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[0m"
}

// line writes one line in one style.
func (p *printer) line(s style, text string) {
	p.painted(p.paint(s, text))
}

// painted writes one line from parts that went through paint.
func (p *printer) painted(parts ...string) {
	for _, part := range parts {
		p.out.WriteString(part)
	}
	p.out.WriteByte('\n')
}

// indented writes each line of text after a margin.
func (p *printer) indented(s style, margin, text string) {
	for line := range strings.Lines(text) {
		p.line(s, strings.TrimRight(margin+line, " \r\n"))
	}
}

// Escape spells out what could steer a terminal or disguise text: control characters other than tab,
// direction overrides and bytes that are not UTF-8.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var escaped strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if isControl(r) || r == utf8.RuneError && size == 1 {
			escaped.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		} else {
			escaped.WriteString(text[:size])
		}
		text = text[size:]
	}
	return escaped.String()
}

func isControl(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return r != '\t' && unicode.IsControl(r)
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeLines is Escape for text that keeps its line breaks.
func EscapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}
