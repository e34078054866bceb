package schema

import (
	_ "embed"
	"iter"
	"sort"
	"strconv"
	"strings"
)

//go:generate go run ./generate

// The tables are sorted lines of "key name from-until value". They are searched in place, so loading costs nothing.
var (
	// kindTable: kind, apiVersion, versions and, unless the kind went before Oldest, its definition.
	//go:embed kinds.txt
	kindTable string
	// fieldTable: definition, field, versions, type and perhaps "required".
	//go:embed fields.txt
	fieldTable string
)

// row is a line of a table, less its key.
type row struct {
	name  string
	span  Span
	value string
}

// rows yields the table's lines that have the key.
func rows(table, key string) iter.Seq[row] {
	return func(yield func(row) bool) {
		prefix := key + " "
		first := sort.Search(len(table), func(offset int) bool {
			return table[strings.LastIndexByte(table[:offset], '\n')+1:] >= prefix
		})
		for line := range strings.Lines(table[first:]) {
			rest, found := strings.CutPrefix(line, prefix)
			if !found || !yield(parseRow(strings.TrimRight(rest, "\r\n"))) {
				return
			}
		}
	}
}

func parseRow(line string) row {
	name, line, _ := strings.Cut(line, " ")
	span, value, _ := strings.Cut(line, " ")
	from, until, _ := strings.Cut(span, "-")
	return row{name: name, span: Span{parseBound(from), parseBound(until)}, value: value}
}

func parseBound(text string) Version {
	if text == "" {
		return 0
	}
	minor, _ := strconv.Atoi(text) // The generator wrote it.
	return Version(minor)
}
