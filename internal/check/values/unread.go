package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

const scheduledWithout = "The pods are scheduled as if it were not there."

// unread explains a setting of which nothing reaches the manifests.
func (c *checker) unread(v *verdict, s setting.Setting) []issue {
	part, _ := v.stack.Origin(s.Path)
	if off := c.switchedOff(v, s.Path, 0); off != nil {
		return c.idle(v, s, off.String()+" is switched off")
	}
	mentions := c.chart.mentions(s.Path)
	var issues []issue
	switch {
	case len(mentions) > 0:
		issues = c.ignored(v, s, mentions)
	case c.mayBeOff(v, s):
		return c.idle(v, s, "no object that could take it is rendered")
	default:
		i, misspelt := c.neverRead(v, s)
		if scratch := isScratchKey(s.Path[0].Key); !misspelt && (part.Aliased() || scratch && (part.Shared() || len(v.holding(s)) > 0)) {
			return nil // It is there for its aliases, which are judged where they stand.
		}
		issues = []issue{i}
	}
	for n := range issues {
		soften(v, s, &issues[n])
	}
	return issues
}

// soften lowers a finding if pods get the same rule from another key: one file may serve several charts.
func soften(v *verdict, s setting.Setting, i *issue) {
	reached := v.holding(s)
	isLeftOut := func(d *document) bool {
		return !slices.ContainsFunc(reached, func(b block) bool { return b.document == d })
	}
	switch {
	case len(reached) == 0 || i.Severity == finding.Note:
	case slices.ContainsFunc(v.workloads(), isLeftOut):
		i.Severity, i.Effect = finding.Warning, "Only some pods, such as those of "+reached[0].document.object().String()+", get the same rule from another key."
	default:
		i.Severity, i.Effect, i.Fix, i.remedy = finding.Note, "Every pod gets the same rule from another key.", nil, nil
	}
}

func isScratchKey(key string) bool {
	return slices.ContainsFunc([]string{"x-", "_", "."}, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func (c *checker) idle(v *verdict, s setting.Setting, why string) []issue {
	return []issue{newIssue(unreadValueRule(), finding.Note, placeOf(v.stack, s.Path), fmt.Sprintf("%s has no effect in this release: %s", s.Path, why))}
}

// ignored explains a setting that the templates name, and that does not arrive all the same.
func (c *checker) ignored(v *verdict, s setting.Setting, mentions []mention) []issue {
	live := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return !c.chart.isLive(v.rendering, m) })
	if len(live) == 0 {
		return c.idle(v, s, shortName(mentions[0].template.ID)+", which reads it, does not render its object")
	}
	if others := overriders(v, s); len(others) > 0 {
		return c.idle(v, s, others[0].String()+" takes its place")
	}
	for _, m := range live {
		if gate, why := c.closedGate(v, m); gate != nil {
			return c.idle(v, s, gate.String()+why)
		}
	}
	if slices.ContainsFunc(live, func(m mention) bool { return m.deeper }) && s.IsNative() {
		return []issue{c.inAnotherFormat(v, s)}
	}
	return []issue{c.dropped(v, s, live[max(slices.IndexFunc(live, func(m mention) bool { return !m.onlyTests() }), 0)])}
}

// closedGate finds a value in the conditions just above a mention that the user switched off, or left to the cluster.
func (c *checker) closedGate(v *verdict, m mention) (gate manifest.Path, why string) {
	const reach = 2
	for up := range reach + 1 {
		line := m.line(-up)
		if !strings.HasPrefix(strings.TrimLeft(line, "{- \t"), "if ") || strings.Contains(line, "not ") {
			continue
		}
		for _, path := range valuesIn(line) {
			path = manifest.Keys(m.scope.Keys...).Join(path)
			switch _, n := manifest.At(v.stack.Tree, path); {
			case manifest.Value(n) == false && !c.chart.isDefault(path, n):
				return path, " is switched off"
			case c.isUnknown(n):
				return path, " decides that, and is set in the cluster"
			}
		}
	}
	return nil, ""
}

// dropped reports a setting that a rendered template names. It is an error if the cause can be shown; otherwise
// the chart may leave it out on purpose.
func (c *checker) dropped(v *verdict, s setting.Setting, m mention) issue {
	i := newIssue(unreadValueRule(), finding.Error, placeOf(v.stack, s.Path), fmt.Sprintf("the chart drops %s with these values", s.Path))
	if printers := slices.DeleteFunc(v.workloads(), func(d *document) bool { return d.Template != m.template.ID }); len(printers) == 1 {
		i.Origin.Ignored = finding.IgnoredBy(printers[0].root())
	}
	i.Effect, i.Template = scheduledWithout, shortName(m.template.ID)
	at := fmt.Sprintf("%s:%d", i.Template, m.lineNumber())
	printed, tested := mistakenFor(s, m, m.line(1)), mistakenFor(s, m, m.line(-1))
	affinity := s.Path.Parent().Key(schema.Affinity.Key())
	_, beside := manifest.At(v.stack.Tree, affinity)
	switch {
	case s.IsNative() && c.isPreset(s.Path):
		i.Message = fmt.Sprintf("%s takes a word such as hard or soft, not a rule", s.Path)
		c.redirect(v, s, &i)
	case printed != nil && m.onlyTests():
		i.Advice = fmt.Sprintf("%s tests this value, but then prints %s: the fault is the chart's.", at, printed)
	case tested != nil && isPlainTest(m.line(-1)):
		i.Advice = fmt.Sprintf("%s prints this value only if %s is set: the fault is the chart's.", at, tested)
	case s.IsWord() && !manifest.IsEmpty(beside) && !slices.Equal(affinity, s.Path):
		i.Advice = fmt.Sprintf("Most charts ignore their presets once %s is set; write the rule there.", affinity)
	default:
		if i.Advice = c.presetAdvice(v, s); i.Advice != "" {
			i.Finding = overwrittenValueRule().Finding(i.Finding)
			i.Message = fmt.Sprintf("the chart prints a rule of its own in place of %s", s.Path)
		} else {
			i.Severity, i.Advice = finding.Warning, at+" reads it, but not in this render: see the conditions around that line."
		}
	}
	return i
}

// isPreset reports whether the chart wants a word at a path.
func (c *checker) isPreset(path manifest.Path) bool {
	own := setting.New(path, setting.RoleOf(path.LastKey()), c.chart.defaultAt(path))
	return own.IsWord() && (!own.IsEmpty() || own.Role == schema.PodAntiAffinity || strings.HasSuffix(path.LastKey(), "Preset"))
}

func isPlainTest(line string) bool {
	words := strings.Fields(strings.Trim(line, "{}- \t"))
	return len(words) == 2 && words[0] == "if"
}

// mistakenFor gives the one value on a line of a template, if that is the same key of another component.
func mistakenFor(s setting.Setting, m mention, line string) manifest.Path {
	paths := valuesIn(line)
	if len(paths) != 1 || paths[0].LastKey() != s.Path.LastKey() {
		return nil
	}
	if other := manifest.Keys(m.scope.Keys...).Join(paths[0]); !slices.Equal(other, s.Path) {
		return other
	}
	return nil
}

// overriders gives the more particular settings that arrive, for which this one may be only the fallback.
func overriders(v *verdict, s setting.Setting) []manifest.Path {
	isShared := func(path manifest.Path) bool {
		return slices.ContainsFunc(path, func(step manifest.Step) bool {
			return isGlobal(step) || strings.Contains(suggest.Fold(step.Key), "default") || strings.HasPrefix(step.Key, "common")
		})
	}
	var paths []manifest.Path
	for _, other := range v.settings {
		moreParticular := len(other.Path) > len(s.Path) && other.Path.HasPrefix(s.Path.Parent()) || isShared(s.Path) && !isShared(other.Path)
		if other.Role == s.Role && moreParticular && !other.IsEmpty() && len(v.holding(other)) > 0 {
			paths = append(paths, other.Path)
		}
	}
	return paths
}

// isFallback reports whether a setting arrives whole once the more particular ones are taken out.
func (c *checker) isFallback(v *verdict, s setting.Setting) bool {
	others := overriders(v, s)
	if len(others) == 0 {
		return false
	}
	trails := c.follow(v.stack.Without(others).Values, []setting.Setting{s})
	return len(trails) == 1 && len(trails[0].lost) == 0
}

// inAnotherFormat reports a Kubernetes block under a key from which the chart picks keys of its own.
func (c *checker) inAnotherFormat(v *verdict, s setting.Setting) issue {
	path := s.Path
	for n := s.Shape; len(manifest.Entries(n)) == 1; {
		entry := manifest.Entries(n)[0]
		if path, n = path.Key(entry.Name), entry.Value; len(c.chart.mentions(path)) == 0 {
			break
		}
	}
	i := newIssue(unreadValueRule(), finding.Error, placeInside(v.stack, s, path), fmt.Sprintf("the chart never reads %s: it has a format of its own there", path))
	i.Effect, i.Advice = scheduledWithout, c.ownFormat(path)
	if strings.HasSuffix(s.Path.LastKey(), "Preset") {
		c.redirect(v, s, &i)
	}
	return i
}

// neverRead reports a setting under a key that the chart does not have, and whether that key is evidently a slip.
func (c *checker) neverRead(v *verdict, s setting.Setting) (i issue, misspelt bool) {
	i = newIssue(unreadValueRule(), finding.Error, placeOf(v.stack, s.Path), fmt.Sprintf("the chart never reads %s", spell(s.Path)))
	i.Effect = scheduledWithout
	if slices.ContainsFunc(s.Path, isDotted) {
		i.Message += ": a dot separates keys for --set, but not in YAML"
	} else if c.chart.declares(s.Path) {
		i.Message += ", although its values.yaml lists it"
	}
	if !s.IsNative() || c.isPassedOn(s.Path) {
		i.Severity = finding.Warning
	}
	misspelt = c.redirect(v, s, &i)
	return i, misspelt
}

// isPassedOn reports whether a template prints something around a path as it is, whatever keys it has.
func (c *checker) isPassedOn(path manifest.Path) bool {
	for path = path.Parent(); len(path) > 0; path = path.Parent() {
		if slices.ContainsFunc(c.chart.mentions(path), func(m mention) bool {
			return !m.deeper && (strings.Contains(m.line(0), "toYaml") || strings.Contains(m.line(0), "Json"))
		}) {
			return true
		}
	}
	return false
}

func isDotted(step manifest.Step) bool { return strings.Contains(strings.Trim(step.Key, "."), ".") }
