package repair

import (
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// readGoValue reads what a template prints for a mapping or list, such as map[key:pool values:[a b]].
// Types are lost in print, so every scalar is a string. It gives nil unless the text has just one reading:
// a string that holds a space shows as a word with no colon, or as keys out of order.
func readGoValue(text string) *manifest.Node {
	value, rest := cutGoValue(text, 2*maxTypeDepth)
	if rest != "" || manifest.TypeOf(value).IsScalar() {
		return nil
	}
	return value
}

func cutGoValue(text string, depth int) (value *manifest.Node, rest string) {
	if depth == 0 {
		return nil, text
	}
	if rest, ok := strings.CutPrefix(text, "map["); ok {
		return cutGoMap(rest, depth)
	}
	if rest, ok := strings.CutPrefix(text, "["); ok {
		return cutGoSlice(rest, depth)
	}
	end := strings.IndexAny(text, " []")
	if end < 0 {
		return nil, text
	}
	if text[:end] == "<nil>" {
		return manifest.NewPlain("null"), text[end:]
	}
	return manifest.NewString(text[:end]), text[end:]
}

func cutGoMap(text string, depth int) (value *manifest.Node, rest string) {
	var entries []manifest.Entry
	for more := !strings.HasPrefix(text, "]"); more; text, more = strings.CutPrefix(text, " ") {
		key, after, _ := strings.Cut(text, ":")
		if !isOneWord(key) || len(entries) > 0 && key <= entries[len(entries)-1].Name {
			return nil, text
		}
		if value, text = cutGoValue(after, depth-1); value == nil {
			return nil, text
		}
		entries = append(entries, manifest.Entry{Name: key, Value: value})
	}
	return closeBracket(manifest.NewMapping(entries...), text)
}

func cutGoSlice(text string, depth int) (value *manifest.Node, rest string) {
	var items []*manifest.Node
	for more := !strings.HasPrefix(text, "]"); more; text, more = strings.CutPrefix(text, " ") {
		if value, text = cutGoValue(text, depth-1); value == nil || manifest.TypeOf(value) == manifest.String && manifest.Text(value) == "" {
			return nil, text
		}
		items = append(items, value)
	}
	return closeBracket(manifest.NewList(items...), text)
}

func closeBracket(collection *manifest.Node, text string) (value *manifest.Node, rest string) {
	if rest, ok := strings.CutPrefix(text, "]"); ok {
		return collection, rest
	}
	return nil, text
}
