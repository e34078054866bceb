package values

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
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
	case isMistyped(word, "hard") || strings.HasPrefix(word, "require") || word == "strict":
		return schema.RequiredKey
	case isMistyped(word, "soft") || strings.HasPrefix(word, "prefer"):
		return schema.PreferredKey
	default:
		return ""
	}
}

// isMistyped reports whether a word is another but for one letter, or for the order of its letters.
func isMistyped(word, known string) bool {
	_, near := suggest.Slips(word, known, 1)
	return near || suggest.IsShuffled(word, known)
}

// checkPreset reports a word that asks for a rule and changes nothing, where the chart's comparisons do not say why: it may
// not get to them, or make them on a copy in lower case. So it compares the scheduling fields that other words give.
func checkPreset(p *pass, s setting.Setting) []issue {
	word := manifest.Text(s.Node)
	key := presetKey(word)
	if key == "" || s.Role > schema.PodAntiAffinity || presetShows(p.Result, s, key) {
		return nil
	}
	if known := newChangeFinder(p).comparedWith(s.Path); len(known) > 0 && !slices.Contains(known, word) {
		return nil // It is judged like any other word.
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
	return []issue{unknownWord(p.Result, s.Path, word, known)}
}

// presetShows reports whether the chart has the key and knows the word, and the render has a rule of the kind asked for.
func presetShows(v *rendered.Result, s setting.Setting, key string) bool {
	word := manifest.Text(s.Node)
	known := word == "hard" || word == "soft" || v.Flow().HasRead(s.Path, func(r flow.Read) bool { return slices.Contains(r.Words, word) })
	return known && v.Usage.Declares(s.Path) && slices.ContainsFunc(v.Blocks(), func(b rendered.Block) bool {
		return (b.Role == s.Role || s.Role == schema.Affinity) && !manifest.IsEmpty(manifest.Get(b.Node, key))
	})
}
