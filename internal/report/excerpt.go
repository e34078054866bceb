package report

import (
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// maxExcerptWidth keeps a file that is one long line, as JSON often is, from filling the screen.
const maxExcerptWidth = 160

func (p *printer) excerpt(f finding.Finding) {
	if len(f.Excerpt) == 0 {
		return
	}
	digits := max(5, len(strconv.Itoa(f.Excerpt[len(f.Excerpt)-1].Line)))
	for _, source := range f.Excerpt {
		column := 0
		if source.Line == f.Line {
			column = f.Column
		}
		before, after := window(source.Text, column)
		gutter := p.paint(dim, fmt.Sprintf("%*d |", digits, source.Line))
		p.painted(gutter, p.paint(plain, strings.TrimRight(" "+before+after, " ")))
		if column > 0 {
			p.painted(p.paint(dim, fmt.Sprintf("%*s |", digits, "")), " ", blank(Escape(before)), p.paint(styleOf(f), "^"))
		}
	}
}

// window splits a line before a column and shortens both parts to fit the screen.
func window(line string, column int) (before, after string) {
	runes := []rune(line)
	at := min(max(column-1, 0), len(runes))
	start := 0
	if len(runes) > maxExcerptWidth {
		start = max(0, at-maxExcerptWidth/2)
	}
	end := min(len(runes), start+maxExcerptWidth)
	before, after = string(runes[start:at]), string(runes[at:end])
	if start > 0 {
		before = "..." + before
	}
	if end < len(runes) {
		after += "..."
	}
	return before, after
}

// blank gives white space as wide as text is on a terminal.
func blank(text string) string {
	var space strings.Builder
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case r == '\t':
			space.WriteByte('\t')
		case kind == width.EastAsianWide || kind == width.EastAsianFullwidth:
			space.WriteString("  ")
		default:
			space.WriteByte(' ')
		}
	}
	return space.String()
}
