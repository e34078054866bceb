package report

import (
	"bytes"
	"regexp"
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

// printer writes text that is safe on a terminal and in a CI log.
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
	p.out.WriteString(defuse(strings.Join(parts, "")))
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

// inlineCommand is how a command to a CI runner begins, anywhere in a line: "##[" for GitHub, "##vso[" for Azure.
var inlineCommand = regexp.MustCompile(`(?i)##((vso)?\[)`)

// defuse spells out one character of whatever a CI runner would take for a command in a line.
func defuse(line string) string {
	// GitHub trims a line before it looks for "::", so a margin does not protect.
	text := strings.TrimLeftFunc(line, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
	if strings.HasPrefix(text, "::") {
		line = strings.Replace(line, ":", `\x3a`, 1)
	}
	return defuseInline(line)
}

func defuseInline(text string) string {
	if !strings.Contains(text, "##") {
		return text
	}
	return inlineCommand.ReplaceAllString(text, `#\x23$1`)
}

// Message gives an error or a remark for stderr. Every line begins with the program's name,
// so the text may have line breaks of any origin: ours, a chart's, or another program's.
func Message(text string) []byte {
	p := &printer{out: new(bytes.Buffer)}
	p.indented(plain, "helm-affinity: ", text)
	return p.out.Bytes()
}
