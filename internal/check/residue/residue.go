// Package residue recognises what a template left behind in a string.
package residue

import (
	"slices"
	"strings"
	"unicode"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Mark is something that a template left in its output.
type Mark struct{ What, Advice string }

// MayBeIn spares most documents the search.
func MayBeIn(d *manifest.Document) bool {
	return d.MayContain("{{", "<n", "%!", "map[", `\u003c`)
}

// In looks for residue in a string. With anyBraces, no other program could be meant to evaluate a {{ }}.
func In(text string, anyBraces bool) (Mark, bool) {
	if _, action, found := strings.Cut(text, "{{"); found && strings.Contains(action, "}}") {
		// Text of several lines may be a template for another program that borrows Helm's names, as Istio's injector does.
		oneLine := !strings.Contains(strings.TrimSpace(text), "\n")
		return Mark{"a {{ }} that was never evaluated", "Write the value out: this chart does not pass it through tpl."},
			anyBraces || oneLine && NamesHelmObject(action)
	}
	const unset = "Set the value that the template prints here, or give it a default."
	for line := range strings.Lines(text) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#"):
		case printsAlone(line, text, "<nil>"):
			return Mark{"<nil>, Go's print-out of a missing value", unset}, true
		case printsAlone(line, text, "<no value>"):
			return Mark{"<no value>, Go's print-out of a missing value", unset}, true
		case hasFormatError(line):
			return Mark{"%!, the mark of a printf that got a missing value or one of the wrong type", "Set or quote the value, or print it with %v."}, true
		case printsMap(line):
			return Mark{"map[...], Go's print-out of a mapping", "Give a string here, or pass the value through toYaml or toJson in the template."}, true
		}
	}
	return Mark{}, false
}

// NamesHelmObject reports whether an action uses what only Helm defines.
func NamesHelmObject(action string) bool {
	return slices.ContainsFunc([]string{".Values.", ".Release.", ".Chart.", ".Capabilities."}, func(name string) bool { return strings.Contains(action, name) }) ||
		Calls(action, "include")
}

// Calls reports whether an action starts by calling a named template with a context, as in include "name" $.
func Calls(action, function string) bool {
	action, _, _ = strings.Cut(action, "}}")
	words := strings.Fields(strings.Trim(action, "-"))
	return len(words) > 2 && words[0] == function && strings.HasPrefix(words[1], `"`)
}

// printsAlone reports whether a line holds a mark, other than in a script or a query that tests for it.
func printsAlone(line, text, mark string) bool {
	before, _, found := strings.Cut(line, mark)
	if !found {
		return false
	}
	if line == strings.TrimSpace(text) && !strings.Contains(before, " ") {
		return true
	}
	if words := strings.Fields(before); len(words) > 0 && strings.HasSuffix(before, " ") && isFlag(words[len(words)-1]) {
		return true
	}
	key, _, isSetting := strings.Cut(strings.Replace(before, "=", ":", 1), ":")
	return isSetting && !strings.ContainsAny(strings.Trim(key, "- "), " {([")
}

func isFlag(word string) bool {
	name := strings.TrimLeft(word, "-")
	return name != word && name != "" && unicode.IsLetter(rune(name[0]))
}

// hasFormatError looks for fmt's complaints, such as %!s(<nil>), %!d(string=a) and %!(EXTRA string=a).
func hasFormatError(line string) bool {
	_, rest, found := strings.Cut(line, "%!")
	return found && (strings.HasPrefix(rest, "(EXTRA ") || len(rest) > 1 && rest[0] >= 'a' && rest[0] <= 'z' && rest[1] == '(')
}

// printsMap looks for map[] or map[key:value] as a whole value, which tells it from an index in a script.
func printsMap(line string) bool {
	before, inside, found := strings.Cut(strings.TrimRight(line, `"',`), "map[")
	before = strings.TrimRight(before, `"'[ `)
	standsAlone := before == "" || before == "-" || strings.HasSuffix(before, ":") || strings.HasSuffix(before, "=")
	return found && standsAlone && strings.HasSuffix(inside, "]") && (inside[0] == ']' || strings.Contains(inside, ":"))
}
