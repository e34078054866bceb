package report

import (
	"strings"
	"unicode/utf8"
)

// cell is one field of a table.
type cell struct {
	style style
	text  string
}

// table aligns rows in columns. text/tabwriter would count the colours as text.
func (p *printer) table(rows [][]cell) {
	const gap = 2
	width := func(c cell) int { return utf8.RuneCountInString(Escape(c.text)) }
	widths := map[int]int{}
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], width(c)+gap)
		}
	}
	for _, row := range rows {
		var line strings.Builder
		for i, c := range row {
			line.WriteString(p.paint(c.style, c.text) + strings.Repeat(" ", widths[i]-width(c)))
		}
		p.painted(strings.TrimRight(line.String(), " "))
	}
}
