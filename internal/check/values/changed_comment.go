package values

import (
	"slices"
	"strings"
	"unicode"

	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// isInComment reports whether a key's comment in the values.yaml of its chart, or of one above it, names a word.
// That is a comment which touches the key's line, or one which names the key, as "@param" does.
func isInComment(chart *usage.Chart, path manifest.Path, word string) bool {
	declared := chart.Written().Parts(path)
	for _, scope := range chart.Scopes {
		if !path.HasPrefix(manifest.Keys(scope.Keys...)) && !usage.IsGlobal(path[0]) {
			continue
		}
		keyLine := -1
		for _, part := range declared {
			if place := part.Place(); place.File == scope.ValuesFile.Name {
				keyLine = place.Line
			}
		}
		for _, c := range commentsIn(string(scope.ValuesFile.Data)) {
			if slices.Contains(c.words, word) && (c.first <= keyLine && keyLine <= c.last || slices.Contains(c.words, path.LastKey())) {
				return true
			}
		}
	}
	return false
}

// comment is a run of comment lines, or the comment at the end of a line.
type comment struct {
	// first and last are the lines that it may be about.
	first, last int
	words       []string
}

func commentsIn(text string) (comments []comment) {
	inRun := false
	for i, line := range strings.Split(text, "\n") {
		code, remark, found := strings.Cut(line, "#")
		number, isAlone := i+1, found && strings.TrimSpace(code) == ""
		switch {
		case isAlone && inRun:
			run := &comments[len(comments)-1]
			run.last, run.words = number+1, append(run.words, wordsIn(remark)...)
		case isAlone:
			comments = append(comments, comment{number - 1, number + 1, wordsIn(remark)})
		case found:
			comments = append(comments, comment{number, number, wordsIn(remark)})
		}
		inRun = isAlone
	}
	return comments
}

// wordsIn gives a word with dots or dashes both whole and in its parts.
func wordsIn(text string) (words []string) {
	isGap := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return isGap(r) && !strings.ContainsRune("_.-", r) }) {
		words = append(append(words, strings.TrimFunc(word, isGap)), strings.FieldsFunc(word, isGap)...)
	}
	return words
}
