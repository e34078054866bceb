package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

func unknownPresetRule() finding.Rule {
	return finding.Rule{
		ID:          "unknown-preset",
		Class:       finding.Lost,
		Severity:    finding.Warning,
		Summary:     "The chart does not know the word given to a preset",
		Explanation: "A chart compares a preset with the words that it knows, usually `hard` and `soft`. Any other word most often gives no rule at all.",
		Faulty:      "podAntiAffinityPreset: required\n",
		Repaired:    "podAntiAffinityPreset: hard\n",
	}
}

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
	_, near := suggest.Slips(word, known, 1)
	return near || suggest.IsShuffled(word, known)
}

// checkPreset reports a word that asks for a rule and changes nothing. A marker would only take the chart's else branch,
// so it compares the scheduling fields that other words give.
func checkPreset(p *pass, s setting.Setting) []issue {
	word := manifest.Text(s.Node)
	key := presetKey(word)
	if key == "" || s.Role > schema.PodAntiAffinity || presetShows(p.Result, s, key) {
		return nil
	}
	var known []string
	for _, other := range []string{"hard", "soft", p.Markers.Next()} {
		if other == word {
			continue
		}
		r := p.Experiment(layer.Override(p.Stack.Values, s.Path, manifest.NewString(other)))
		if r == nil {
			return nil
		}
		arrived, _ := r.Locate(setting.MarkerPrefix)
		switch changed := r.Scheduling() != p.Scheduling(); {
		case presetKey(other) == "" && (changed || arrived):
			return nil // The chart tells this word from one that it does not know.
		case changed:
			known = append(known, other)
		}
	}
	if len(known) == 0 {
		issues := unread(p, s)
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
	i := newIssue(unknownPresetRule(), finding.Warning, origin.PlaceOf(p.Stack, s.Path), fmt.Sprintf("the chart does not know the word %q in %s", word, s.Path))
	i.Effect = "It renders what it would for any other word, and says nothing."
	i.Advice = "Write " + finding.Enumerate(known, "or") + "."
	return []issue{i}
}

// presetShows reports whether the chart has the key and knows the word, and the render has a rule of the kind asked for.
func presetShows(v *rendered.Result, s setting.Setting, key string) bool {
	word := manifest.Text(s.Node)
	known := word == "hard" || word == "soft" || v.Flow().HasRead(s.Path, func(r flow.Read) bool { return slices.Contains(r.Words, word) })
	return known && v.Usage.Declares(s.Path) && slices.ContainsFunc(v.Blocks(), func(b rendered.Block) bool {
		return (b.Role == s.Role || s.Role == schema.Affinity) && !manifest.IsEmpty(manifest.Get(b.Node, key))
	})
}
