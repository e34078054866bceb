package values

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func unusedValueRule() finding.Rule {
	return finding.Rule{
		ID:       "unused-value",
		Class:    finding.Lost,
		Severity: finding.Warning,
		Summary:  "The chart never reads a key of the values, or not in this release",
		Explanation: "Helm accepts any key, so one that is misspelt, stands at the wrong level or was renamed in a new version of the " +
			"chart is ignored in silence. The finding names the key that the chart does read; moving the value there is an unsafe fix. " +
			"Where the chart takes any key, only one that is a letter away from a declared key is reported. " +
			"A key that is read only under a condition which does not hold is a note if its own feature is off, and else a warning.",
		Faulty:   "persistnce:\n  size: 20Gi\n",
		Repaired: "persistence:\n  size: 20Gi\n",
	}
}

// unusedValues reports the user's keys that nothing reads, beside what other rules have reported already.
func unusedValues(p *pass, reported []issue) []issue {
	s, keys := newKeySearch(p.Result, p.Usage), explainedBy(reported)
	s.passesOver = s.asksNothing
	dead := s.below(nil, p.Stack.Tree)
	for _, key := range dead {
		p.dead = append(p.dead, key.path)
	}
	for _, rule := range p.Settings {
		// The rules about scheduling have judged these, also where they say nothing.
		if rule.IsNative() || rule.IsEmpty() {
			keys[rule.Path.String()] = true
		}
	}
	suspects := append(s.suspectsIn(p.Stack, slices.DeleteFunc(dead, keys.cover)), suspectsInUmbrella(p)...)
	return append(confirmed(p.Result, suspects), s.unjudged()...)
}

// suspect is a dead key with its finding, which is made at each place where the key is written.
type suspect struct {
	deadKey
	issue  issue
	places []finding.Place
}

// suspectsIn finds where the dead keys are written, and leaves out those that are there for a reason.
func (s *keySearch) suspectsIn(written *layer.Stack, dead []deadKey) (suspects []suspect) {
	if len(dead) == 0 {
		return nil
	}
	homes, isQuoted, seen := fix.NewHomes(s.Result, s.vocabulary), namedByExpressions(written.Tree), map[spot]bool{}
	for _, key := range dead {
		var places []finding.Place
		for _, part := range written.Parts(key.path) {
			// Aliases repeat one written key under several paths.
			if place := part.Place(); (place.Line == 0 || !seen[spotOf(place)]) && !s.servesOthers(written, key, part, homes) {
				places, seen[spotOf(place)] = append(places, place), true
			}
		}
		if len(places) > 0 && !isQuoted(key.path) {
			suspects = append(suspects, suspect{key, s.describe(key, homes), places})
		}
	}
	return suspects
}

// confirmed gives the findings, but for keys that a render shows to have an effect after all. A slip may well have one.
func confirmed(v *rendered.Result, suspects []suspect) (issues []issue) {
	var paths []manifest.Path
	for _, s := range suspects {
		if s.sibling == "" {
			paths = append(paths, s.path)
		}
	}
	read := fix.WithEffect(v, paths)
	for _, s := range suspects {
		if slices.ContainsFunc(read, s.path.HasPrefix) {
			continue
		}
		for _, place := range s.places {
			s.issue.moveTo(place)
			issues = append(issues, s.issue)
		}
	}
	// Keys that move to one place then arrive in the order in which they were written.
	slices.SortStableFunc(issues, func(a, b issue) int { return cmp.Compare(a.Line, b.Line) })
	return issues
}

// describe gives the finding about a key, with no place yet.
func (s *keySearch) describe(key deadKey, homes *fix.Homes) issue {
	name := fix.Spell(key.path)
	i := newIssue(unusedValueRule(), finding.Warning, finding.Place{}, "the chart never reads "+name)
	i.Effect, i.Origin.InAnyRender = "The release is installed as if it were not there.", true
	if key.sibling != "" {
		meant := key.path.Parent().Key(key.sibling)
		if s.Flow().Use(key.path).Kind != flow.Unread {
			i.Message = fmt.Sprintf("%s looks like a slip for %s", name, fix.Spell(meant))
			i.Effect = fmt.Sprintf("The chart takes any key there, so nothing refuses it, but it does not set %s.", key.sibling)
		}
		i.Advice, i.claim = fmt.Sprintf("The chart declares %s.", fix.Spell(meant)), fix.ClaimRelocation(key.path, meant)
		return i
	}
	found := homes.Of(key.path, key.node)
	if fix.IsDotted(key.path[len(key.path)-1]) && found.IsSure {
		i.Message += ": a dot separates keys for --set, but not in YAML"
	} else if s.chart.Declares(key.path) {
		i.Message += ", although its values.yaml lists it"
	}
	i.Advice = adviceOn(key.path, found)
	if found.IsSure {
		i.claim = fix.ClaimRelocation(key.path, found.Keys[0])
	}
	return i
}

func adviceOn(path manifest.Path, found fix.Home) string {
	var names []string
	for _, key := range found.Keys {
		names = append(names, fix.Spell(key))
	}
	switch parent := path.Parent(); {
	case len(found.Keys) == 1 && len(found.Keys[0]) == 0:
		return fmt.Sprintf("The chart reads its keys at the top level, with no %s above them.", path.LastKey())
	case len(found.Keys) == 1 && slices.Equal(found.Keys[0], parent):
		return fmt.Sprintf("The chart reads its keys directly under %s.", fix.Spell(parent))
	case len(names) > 0:
		return "The chart reads " + finding.Enumerate(names, "and") + "."
	case len(found.Beside) > 0 && len(parent) > 0:
		return fmt.Sprintf("Remove it, or use a key that the chart reads under %s: %s.", fix.Spell(parent), finding.Enumerate(found.Beside, "or"))
	default:
		return "Remove it, or look in the chart's values.yaml for the key that it has instead."
	}
}
