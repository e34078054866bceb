package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// presetKey gives the list of rules that a word asks for, or "" for a word that asks for none or is about something else.
func presetKey(word string) string {
	switch word = strings.ToLower(word); {
	case isSlipFor(word, "hard") || strings.HasPrefix(word, "require") || word == "strict":
		return schema.RequiredKey
	case isSlipFor(word, "soft") || strings.HasPrefix(word, "prefer"):
		return schema.PreferredKey
	default:
		return ""
	}
}

// isSlipFor reports whether a word is another but for one letter, or for the order of its letters.
func isSlipFor(word, known string) bool {
	letters := func(text string) []byte { return slices.Sorted(slices.Values([]byte(text))) }
	_, near := suggest.Slips(word, known, 1)
	return near || slices.Equal(letters(word), letters(known))
}

// checkPreset reports a word that asks for a rule and changes nothing. A marker would only take the chart's else branch,
// so it compares the scheduling fields that other words give.
func (c *checker) checkPreset(v *verdict, s setting.Setting) []issue {
	word := manifest.Text(s.Node)
	key := presetKey(word)
	if key == "" || s.Role > schema.PodAntiAffinity || c.presetShows(v, s, key) {
		return nil
	}
	var known []string
	for _, other := range []string{"hard", "soft", c.markers.Next()} {
		if other == word {
			continue
		}
		r := c.experiment(layer.Override(v.stack.Values, s.Path, manifest.NewString(other)))
		if r == nil {
			return nil
		}
		arrived, _ := r.locate(setting.MarkerPrefix)
		switch changed := r.scheduling() != v.scheduling(); {
		case presetKey(other) == "" && (changed || arrived):
			return nil // The chart tells this word from one that it does not know.
		case changed:
			known = append(known, other)
		}
	}
	if len(known) == 0 {
		issues := c.unread(v, s)
		for n := range issues {
			if issues[n].Severity == finding.Error {
				issues[n].Severity = finding.Warning
			}
		}
		return issues
	}
	if !slices.ContainsFunc(known, func(other string) bool { return presetKey(other) == key }) {
		return nil // The chart's else branch is what the word asks for.
	}
	i := newIssue(unknownPresetRule(), finding.Warning, placeOf(v.stack, s.Path), fmt.Sprintf("the chart does not know the word %q in %s", word, s.Path))
	i.Effect = "It renders what it would for any other word, and says nothing."
	i.Advice = "Write " + finding.Enumerate(known, "or") + "."
	return []issue{i}
}

// presetShows reports whether the chart has the key and knows the word, and the render has a rule of the kind asked for.
func (c *checker) presetShows(v *verdict, s setting.Setting, key string) bool {
	word := manifest.Text(s.Node)
	known := word == "hard" || word == "soft" || c.chart.says(c.chart.scopeOf(s.Path), `"`+word+`"`)
	return known && c.chart.declares(s.Path) && slices.ContainsFunc(v.blocks(), func(b block) bool {
		return (b.role == s.Role || s.Role == schema.Affinity) && !manifest.IsEmpty(manifest.Get(b.node, key))
	})
}
