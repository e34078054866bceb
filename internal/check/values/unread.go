package values

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

func unreadValueRule() finding.Rule {
	return finding.Rule{
		ID:       "unread-value",
		Class:    finding.Lost,
		Severity: finding.Error,
		Summary:  "The chart does not read a scheduling value, or reads only part of it",
		Explanation: "Helm accepts any key, and a chart ignores those that it does not know. The finding names the key that the chart " +
			"does read; moving the value there is an unsafe fix. It is a warning when the chart reads the key under a condition " +
			"that does not hold, and a note when the component is switched off.",
		Faulty:   "controller.nodeSelector:\n  pool: blue\n",
		Repaired: "controller:\n  nodeSelector:\n    pool: blue\n",
	}
}

const scheduledWithout = "The pods are scheduled as if it were not there."

// unread explains a setting of which nothing reaches the manifests.
func unread(p *pass, s setting.Setting) []issue {
	part, _ := p.Stack.Origin(s.Path)
	if off := p.SwitchedOff(s.Path, 0); off != nil {
		return idle(p.Result, s, off.String()+" is switched off")
	}
	mentions := p.Usage.Mentions(s.Path)
	var issues []issue
	switch {
	case len(mentions) > 0:
		issues = ignored(p, s, mentions)
	case mayBeOff(p.Result, s):
		return idle(p.Result, s, "no object that could take it is rendered")
	default:
		i, misspelt := neverRead(p, s)
		if scratch := isScratchKey(s.Path[0].Key); !misspelt && (part.Aliased() || scratch && (part.Shared() || len(p.Holding(s)) > 0)) {
			return nil // It is there for its aliases, which are judged where they stand.
		}
		issues = []issue{i}
	}
	for n := range issues {
		soften(p.Result, s, &issues[n])
	}
	return issues
}

// soften lowers a finding if pods get the same rule from another key: one file may serve several charts.
func soften(v *rendered.Result, s setting.Setting, i *issue) {
	reached := v.Holding(s)
	isLeftOut := func(d *rendered.Document) bool {
		return !slices.ContainsFunc(reached, func(b rendered.Block) bool { return b.Document == d })
	}
	switch {
	case len(reached) == 0 || i.Severity == finding.Note:
	case slices.ContainsFunc(v.Workloads(), isLeftOut):
		i.Severity, i.Effect = finding.Warning, "Only some pods, such as those of "+reached[0].Document.Object().String()+", get the same rule from another key."
	default:
		i.Severity, i.Effect, i.Fix, i.claim = finding.Note, "Every pod gets the same rule from another key.", nil, nil
	}
}

func isScratchKey(key string) bool {
	return slices.ContainsFunc([]string{"x-", "_", "."}, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func idle(v *rendered.Result, s setting.Setting, why string) []issue {
	return []issue{newIssue(unreadValueRule(), finding.Note, origin.PlaceOf(v.Stack, s.Path), fmt.Sprintf("%s has no effect in this release: %s", s.Path, why))}
}

// ignored explains a setting that the templates name, and that does not arrive all the same.
func ignored(p *pass, s setting.Setting, mentions []usage.Mention) []issue {
	live := slices.DeleteFunc(slices.Clone(mentions), func(m usage.Mention) bool { return !p.Usage.IsLive(m, p.HasAllOf) })
	if len(live) == 0 {
		return idle(p.Result, s, usage.ShortName(mentions[0].Template.ID)+", which reads it, does not render its object")
	}
	if others := overriders(p.Result, s); len(others) > 0 {
		return idle(p.Result, s, others[0].String()+" takes its place")
	}
	for _, m := range live {
		if gate, why := closedGate(p.Result, m); gate != nil {
			return idle(p.Result, s, gate.String()+why)
		}
	}
	if slices.ContainsFunc(live, func(m usage.Mention) bool { return m.Deeper }) && s.IsNative() {
		return []issue{inAnotherFormat(p, s)}
	}
	return []issue{dropped(p, s, live[max(slices.IndexFunc(live, func(m usage.Mention) bool { return !m.OnlyTests() }), 0)])}
}

// closedGate finds a value in the conditions just above a mention that the user switched off, or left to the cluster.
func closedGate(v *rendered.Result, m usage.Mention) (gate manifest.Path, why string) {
	const reach = 2
	for up := range reach + 1 {
		line := m.Line(-up)
		if !strings.HasPrefix(strings.TrimLeft(line, "{- \t"), "if ") || strings.Contains(line, "not ") {
			continue
		}
		for _, path := range usage.ValuesIn(line) {
			path = manifest.Keys(m.Scope.Keys...).Join(path)
			switch _, n := manifest.At(v.Stack.Tree, path); {
			case manifest.Value(n) == false && !v.Usage.IsDefault(path, n):
				return path, " is switched off"
			case v.IsUnknown(n):
				return path, " decides that, and is set in the cluster"
			}
		}
	}
	return nil, ""
}

// dropped reports a setting that a rendered template names. It is an error if the cause can be shown; otherwise
// the chart may leave it out on purpose.
func dropped(p *pass, s setting.Setting, m usage.Mention) issue {
	i := newIssue(unreadValueRule(), finding.Error, origin.PlaceOf(p.Stack, s.Path), fmt.Sprintf("the chart drops %s with these values", s.Path))
	i.Effect, i.Template = scheduledWithout, usage.ShortName(m.Template.ID)
	at := fmt.Sprintf("%s:%d", i.Template, m.LineNumber())
	printed, tested := mistakenFor(s, m, m.Line(1)), mistakenFor(s, m, m.Line(-1))
	affinity := s.Path.Parent().Key(schema.Affinity.Key())
	_, beside := manifest.At(p.Stack.Tree, affinity)
	switch {
	case s.IsNative() && p.Usage.IsPreset(s.Path):
		i.Message = fmt.Sprintf("%s takes a word such as hard or soft, not a rule", s.Path)
		redirect(p, s, &i)
	case printed != nil && m.OnlyTests():
		i.Advice = fmt.Sprintf("%s tests this value, but then prints %s: the fault is the chart's.", at, printed)
	case tested != nil && isPlainTest(m.Line(-1)):
		i.Advice = fmt.Sprintf("%s prints this value only if %s is set: the fault is the chart's.", at, tested)
	case s.IsWord() && !manifest.IsEmpty(beside) && !slices.Equal(affinity, s.Path):
		i.Advice = fmt.Sprintf("Most charts ignore their presets once %s is set; write the rule there.", affinity)
	default:
		if i.Advice = presetAdvice(p.Result, s); i.Advice != "" {
			i.Finding = overwrittenValueRule().Finding(i.Finding)
			i.Message = fmt.Sprintf("the chart prints a rule of its own in place of %s", s.Path)
		} else {
			i.Severity, i.Advice = finding.Warning, at+" reads it, but not in this render: see the conditions around that line."
		}
	}
	return i
}

func isPlainTest(line string) bool {
	words := strings.Fields(strings.Trim(line, "{}- \t"))
	return len(words) == 2 && words[0] == "if"
}

// mistakenFor gives the one value on a line of a template, if that is the same key of another component.
func mistakenFor(s setting.Setting, m usage.Mention, line string) manifest.Path {
	paths := usage.ValuesIn(line)
	if len(paths) != 1 || paths[0].LastKey() != s.Path.LastKey() {
		return nil
	}
	if other := manifest.Keys(m.Scope.Keys...).Join(paths[0]); !slices.Equal(other, s.Path) {
		return other
	}
	return nil
}

// inAnotherFormat reports a Kubernetes block under a key from which the chart picks keys of its own.
func inAnotherFormat(p *pass, s setting.Setting) issue {
	path := s.Path
	for n := s.Shape; len(manifest.Entries(n)) == 1; {
		entry := manifest.Entries(n)[0]
		if path, n = path.Key(entry.Name), entry.Value; len(p.Usage.Mentions(path)) == 0 {
			break
		}
	}
	i := newIssue(unreadValueRule(), finding.Error, origin.PlaceInside(p.Stack, s, path), fmt.Sprintf("the chart never reads %s: it has a format of its own there", path))
	i.Effect, i.Advice = scheduledWithout, ownFormat(p.Usage, path)
	if strings.HasSuffix(s.Path.LastKey(), "Preset") {
		redirect(p, s, &i)
	}
	return i
}

func partlyRead(v *rendered.Result, t *origin.Arrival) []issue {
	var issues []issue
	for _, root := range t.LostRoots() {
		path := t.Path.Join(root)
		i := newIssue(unreadValueRule(), finding.Error, origin.PlaceInside(v.Stack, t.Setting, path), fmt.Sprintf("the chart reads %s only in part: it drops %s", t.Path, fix.Spell(path)))
		if len(t.Blocks) > 0 {
			i.about(documentsOf(t.Blocks)...)
		}
		i.Effect, i.Advice = "The pods are scheduled as if that part were not there.", ownFormat(v.Usage, path)
		issues = append(issues, i)
	}
	return issues
}

// ownFormat names the keys that the chart declares at a path, or else beside it, within a setting.
func ownFormat(chart *usage.Chart, path manifest.Path) string {
	for ; len(path) > 0; path = path.Parent() {
		if !slices.ContainsFunc(path, func(step manifest.Step) bool { return setting.RoleOf(step.Key) != schema.NoRole }) {
			break
		}
		var keys []string
		for _, entry := range manifest.Entries(chart.DefaultAt(path)) {
			keys = append(keys, entry.Name)
		}
		if len(keys) > 0 {
			return fmt.Sprintf("Under %s, the chart's own values have %s.", path, finding.Enumerate(keys, "and"))
		}
	}
	return ""
}

// neverRead reports a setting under a key that the chart does not have, and whether that key is evidently a slip.
func neverRead(p *pass, s setting.Setting) (i issue, misspelt bool) {
	i = newIssue(unreadValueRule(), finding.Error, origin.PlaceOf(p.Stack, s.Path), fmt.Sprintf("the chart never reads %s", fix.Spell(s.Path)))
	i.Effect = scheduledWithout
	if slices.ContainsFunc(s.Path, fix.IsDotted) {
		i.Message += ": a dot separates keys for --set, but not in YAML"
	} else if p.Usage.Declares(s.Path) {
		i.Message += ", although its values.yaml lists it"
	}
	if !s.IsNative() || p.Usage.IsPassedOn(s.Path) {
		i.Severity = finding.Warning
	}
	misspelt = redirect(p, s, &i)
	return i, misspelt
}

// redirect names the keys that the chart does read, and offers to move a setting there if only one can be meant.
// It reports whether the setting's own key is a slip for one of them.
func redirect(p *pass, s setting.Setting, i *issue) bool {
	found, searched := p.fixes.Redirect(s)
	switch {
	case !searched:
	case len(found.Keys) == 0:
		i.Advice = cmp.Or(i.Advice, "No key of this chart was found that takes it; a post-renderer or a Kustomize patch can add it.")
	default:
		i.Advice = finding.Sentences(i.Advice, "The chart reads "+finding.Enumerate(manifest.Strings(found.Keys), "and")+".")
		i.claim = found.Move
	}
	return found.IsSlip
}

// mayBeOff reports whether a setting that no template names could still be read, by a route that the text does not show,
// in a part of the chart that is not rendered.
func mayBeOff(v *rendered.Result, s setting.Setting) bool {
	scope := v.Usage.ScopeOf(s.Path)
	readable := v.Usage.MayReadKey(scope, s.Path.LastKey())
	isLive := func(m usage.Mention) bool { return v.Usage.IsLive(m, v.HasAllOf) }
	for parent := s.Path.Parent(); len(parent) > len(scope.Keys); parent = parent.Parent() {
		mentions := v.Usage.Mentions(parent)
		// The chart may take this part whole: as a component, as one of many, or as text for an application.
		whole := slices.DeleteFunc(slices.Clone(mentions), func(m usage.Mention) bool { return m.Deeper || m.OnlyTests() })
		switch {
		case slices.ContainsFunc(whole, func(m usage.Mention) bool { return !isLive(m) }):
			return true
		case len(whole) > 0:
			lacksKey := len(s.Path) == len(parent)+1 && v.Usage.Declares(parent) && !v.Usage.Declares(s.Path)
			return readable && !lacksKey
		case len(mentions) > 0 && !slices.ContainsFunc(mentions, isLive):
			return true
		}
	}
	return readable && v.Usage.PassesValuesWhole(scope) && mayBeIndexed(v, s, scope)
}

// mayBeIndexed is mayBeOff for a chart that finds its components by name, among all its values.
func mayBeIndexed(v *rendered.Result, s setting.Setting, scope render.Scope) bool {
	component, workloads := s.Path.Parent(), v.Workloads()
	if len(component) == len(scope.Keys) {
		return v.Usage.Declares(s.Path) && (len(overriders(v, s)) > 0 || len(workloads) == 0)
	}
	known := v.Usage.Declares(s.Path) || v.Usage.Declares(component) && len(v.Usage.Mentions(component)) == 0
	return known && !slices.ContainsFunc(workloads, func(d *rendered.Document) bool { return rendered.IsNamedFor(d, component.LastKey()) })
}
