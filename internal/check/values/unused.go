package values

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

func unusedValueRule() finding.Rule {
	return finding.Rule{
		ID:       "unused-value",
		Severity: finding.Warning,
		Summary:  "The chart never reads a key of the values",
		Explanation: "Helm accepts any key, so one that is misspelt, stands at the wrong level or was renamed in a new version of the " +
			"chart is ignored in silence. The finding names the key that the chart does read; moving the value there is an unsafe fix. " +
			"Where the chart takes any key, only one that is a letter away from a declared key is reported.",
		Faulty:   "persistance:\n  size: 20Gi\n",
		Repaired: "persistence:\n  size: 20Gi\n",
	}
}

// unusedValues reports the user's keys that nothing reads, beside what other rules have reported already.
func unusedValues(p *pass, reported []issue) []issue {
	s, keys := newKeySearch(p.Result, p.Usage), explainedBy(reported)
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
	return slices.Concat(s.reportIn(p.Stack, slices.DeleteFunc(dead, keys.cover)), s.unjudged(), unusedInUmbrella(p))
}

// reportIn gives a finding for each place where a dead key is written, unless it is there for a reason.
func (s *keySearch) reportIn(written *layer.Stack, dead []deadKey) (issues []issue) {
	if len(dead) == 0 {
		return nil
	}
	homes, places, seen := fix.NewHomes(s.Result, s.vocabulary), map[string][]finding.Place{}, map[spot]bool{}
	isQuoted := namedByExpressions(written.Tree)
	dead = slices.DeleteFunc(dead, func(key deadKey) bool {
		if s.asksNothing(key.path, key.node) || isQuoted(key.path) {
			return true
		}
		name := key.path.String()
		for _, part := range written.Parts(key.path) {
			// Aliases repeat one written key under several paths.
			if place := part.Place(); (place.Line == 0 || !seen[spotOf(place)]) && !s.servesOthers(written, key, part, homes) {
				places[name], seen[spotOf(place)] = append(places[name], place), true
			}
		}
		return len(places[name]) == 0
	})
	for _, key := range s.confirmed(dead) {
		i := s.describe(key, homes)
		for _, place := range places[key.path.String()] {
			i.moveTo(place)
			issues = append(issues, i)
		}
	}
	// Keys that move to one place then arrive in the order in which they were written.
	slices.SortStableFunc(issues, func(a, b issue) int { return cmp.Compare(a.Line, b.Line) })
	return issues
}

// namedByExpressions gives the test for a key that a {{ }} in another value names. If the chart does not evaluate
// that one, the fault is the expression's.
func namedByExpressions(tree *manifest.Node) func(manifest.Path) bool {
	named := map[string]bool{}
	manifest.Walk(tree, func(n *manifest.Node, _ manifest.Path) {
		if text := manifest.Text(n); setting.HasExpression(text) {
			for _, match := range valuesField.FindAllStringSubmatch(text, -1) {
				path := manifest.Keys(strings.Split(match[1], ".")...)
				for ; len(path) > 0; path = path.Parent() {
					named[path.String()] = true
				}
			}
		}
	})
	return func(path manifest.Path) bool { return named[path.String()] }
}

var valuesField = regexp.MustCompile(`\.Values\.(\w+(?:\.\w+)*)`)

// spot is where a key is written, under whichever path.
type spot struct {
	file         string
	line, column int
}

func spotOf(place finding.Place) spot { return spot{place.File, place.Line, place.Column} }

// asksNothing reports whether a value only repeats or clears defaults, as a copy of the chart's values.yaml does.
func (s *keySearch) asksNothing(path manifest.Path, n *manifest.Node) bool {
	entries := manifest.Entries(n)
	if len(entries) == 0 {
		return s.chart.IsDefault(path, n) || manifest.IsEmpty(n) && s.chart.Declares(path)
	}
	return !slices.ContainsFunc(entries, func(e manifest.Entry) bool { return !s.asksNothing(path.Key(e.Name), e.Value) })
}

// explained holds the keys that have a finding, as true, and the keys above them, as false.
type explained map[string]bool

func explainedBy(issues []issue) explained {
	keys := explained{}
	for _, i := range issues {
		if i.Origin.Cause != finding.InValues {
			continue
		}
		for _, path := range append(slices.Clip(i.alsoAbout), i.Path) {
			for n := range path {
				above := path[:n+1].String()
				keys[above] = keys[above] || n == len(path)-1
			}
		}
	}
	return keys
}

// cover reports whether all of a dead key has a finding already. For a slip, a finding on any part is the same fault.
func (keys explained) cover(key deadKey) bool {
	if _, found := keys[key.path.String()]; found && key.sibling != "" {
		return true
	}
	for n := range key.path {
		if keys[key.path[:n+1].String()] {
			return true
		}
	}
	entries := manifest.Entries(key.node)
	return len(entries) > 0 && !slices.ContainsFunc(entries, func(e manifest.Entry) bool {
		return !keys.cover(deadKey{path: key.path.Key(e.Name), node: e.Value})
	})
}

// servesOthers reports whether a dead key is there for its aliases, for another chart, or for SOPS.
func (s *keySearch) servesOthers(written *layer.Stack, key deadKey, part layer.Part, homes *fix.Homes) bool {
	place := part.Place()
	switch {
	case s.ReadElsewhere != nil && s.ReadElsewhere(place):
		return true
	case isScratchKey(key.path.LastKey()), key.path.String() == "sops" && manifest.Get(key.node, "mac") != nil:
		return true
	case holdsAnchor(part.Node) && key.sibling == "" && !homes.IsMisspelt(key.path):
		return true
	}
	return place.Line > 0 && slices.ContainsFunc(s.live[key.path[len(key.path)-1]], func(other manifest.Path) bool {
		return !slices.Equal(other, key.path) && spotOf(origin.PlaceOf(written, other)) == spotOf(place)
	})
}

func holdsAnchor(n *manifest.Node) bool {
	return n.Anchor != "" || slices.ContainsFunc(n.Content, holdsAnchor)
}

// confirmed leaves out the keys that a render shows to have an effect after all. A slip may well have one.
func (s *keySearch) confirmed(keys []deadKey) []deadKey {
	var suspects []manifest.Path
	for _, key := range keys {
		if key.sibling == "" {
			suspects = append(suspects, key.path)
		}
	}
	read := fix.WithEffect(s.Result, suspects)
	return slices.DeleteFunc(keys, func(key deadKey) bool {
		return slices.ContainsFunc(read, func(path manifest.Path) bool { return slices.Equal(path, key.path) })
	})
}

// describe gives the finding about a key, with no place yet.
func (s *keySearch) describe(key deadKey, homes *fix.Homes) issue {
	name := fix.Spell(key.path)
	i := newIssue(unusedValueRule(), finding.Warning, finding.Place{}, "the chart never reads "+name)
	i.Effect = "The release is installed as if it were not there."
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
