package values

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

func unknownPresetRule() finding.Rule {
	return finding.Rule{
		ID:       "unknown-preset",
		Class:    finding.Lost,
		Severity: finding.Warning,
		Summary:  "The chart does not know the word given to a preset or a mode",
		Explanation: "A chart compares the value with the words that it knows, such as `hard` and `soft`, and never prints it. " +
			"Any other word takes none of those branches: for a preset, that most often gives no rule at all.",
		Faulty:   "podAntiAffinityPreset: required\n",
		Repaired: "podAntiAffinityPreset: hard\n",
	}
}

var plainWord = regexp.MustCompile(`^[\pL\d][\pL\d_.-]*$`)

// suspectWord takes a word that the templates only compare, and only with others.
func (c changeFinder) suspectWord(v scalar) (suspicion, bool) {
	word := manifest.Text(v.read)
	if manifest.TypeOf(v.read) != manifest.String || !plainWord.MatchString(word) || c.Usage.IsDefault(v.path, v.read) {
		return suspicion{}, false
	}
	// What such a word asks for is certain, so only a render can clear it.
	s, _ := c.SettingAt(v.path)
	asksForRule := slices.Equal(s.Path, v.path) && presetKey(word) != ""
	if c.Flow().HasRead(v.path, func(r flow.Read) bool {
		isPrinted := r.Whole && (len(r.Path) == len(v.path) || r.Happens(c.seen) != flow.No)
		return r.How == flow.Compared && slices.Contains(r.Words, word) || isPrinted && !asksForRule
	}) {
		return suspicion{}, false
	}
	known := c.comparedWith(v.path)
	asksForRule = asksForRule && slices.ContainsFunc(known, func(other string) bool { return presetKey(other) == presetKey(word) })
	if len(known) == 0 || !asksForRule && (c.meansOtherwise(v, known) || c.Flow().Doubt(v.path) != "" || isInComment(c.Usage, v.path, word)) {
		return suspicion{}, false
	}
	withElse := slices.DeleteFunc(c.liveReads(v.path, flow.Compared), func(r flow.Read) bool { return !r.HasElse || asksForRule })
	if slices.ContainsFunc(withElse, func(r flow.Read) bool { return c.rendersWord(r.Entry.Template, word) }) {
		return suspicion{}, false // The else is the branch for this word.
	}
	return suspicion{v, func(s standIn) (issue, bool) {
		i := unknownWord(c.Result, v.path, word, known)
		if len(withElse) > 0 {
			i.Effect = "It takes the last else, as any other word would. That may be what you mean."
			i.Advice = "If not, write " + wordsToWrite(c.Result, v.path, known) + "."
		}
		// A schema that takes the word and not the stand-in knows the word.
		return i, len(s.imprints) == 0 && !s.refused
	}}, true
}

// rendersWord reports whether a word stands in what a template has rendered.
func (c changeFinder) rendersWord(template, word string) bool {
	return slices.ContainsFunc(c.Documents, func(d *rendered.Document) bool {
		return d.Template == template && slices.Contains(wordsIn(string(d.Text)), word)
	})
}

// comparedWith gives the words that a value is compared with, in order. It gives none if the templates get to no comparison.
func (c changeFinder) comparedWith(path manifest.Path) (words []string) {
	if len(c.liveReads(path, flow.Compared)) == 0 {
		return nil
	}
	for _, r := range c.Flow().Reads(path) {
		if r.How == flow.Compared {
			words = append(words, r.Words...)
		}
	}
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return !plainWord.MatchString(word) })
}

// meansOtherwise reports whether a word may be a way to say "none of these".
func (c changeFinder) meansOtherwise(v scalar, known []string) bool {
	word, own := manifest.Text(v.read), manifest.Text(c.Usage.DefaultAt(v.path))
	hasElse := slices.ContainsFunc(c.liveReads(v.path, flow.Compared), func(r flow.Read) bool { return r.HasElse })
	switch {
	case len(known) == 1 && hasElse:
		return true
	case slices.ContainsFunc(known, func(other string) bool { return isMistyped(suggest.Fold(word), suggest.Fold(other)) }):
		return false
	case slices.Contains([]string{"none", "no", "off", "false", "disable", "disabled", "never"}, strings.ToLower(word)):
		return !hasElse
	default:
		// The chart offers no word for leaving its one branch out, so any will do.
		return len(known) == 1 && (own == "" || own == known[0])
	}
}

func unknownWord(v *rendered.Result, path manifest.Path, word string, known []string) issue {
	i := newIssue(unknownPresetRule(), finding.Warning, origin.PlaceOf(v.Stack, path), fmt.Sprintf("the chart does not know the word %q in %s", word, path))
	if v.IsSecret(path) {
		i.Message = fmt.Sprintf("the chart does not know the word in %s", path)
	}
	i.Effect = "It renders what it would for any other word, and says nothing."
	i.Advice = "Write " + wordsToWrite(v, path, known) + "."
	return i
}

// wordsToWrite lists the words that a value is compared with, and the chart's default.
func wordsToWrite(v *rendered.Result, path manifest.Path, known []string) string {
	if own := manifest.Text(v.Usage.DefaultAt(path)); plainWord.MatchString(own) && !slices.Contains(known, own) && !v.IsSecret(path) {
		known = append(slices.Clip(known), own)
	}
	return finding.Enumerate(known, "or")
}
