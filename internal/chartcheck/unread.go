package chartcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/rules"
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
		if !misspelt && (part.Shared() || isScratchKey(s.Path[0].Key)) && len(v.holding(s)) > 0 {
			return nil // It is there for its aliases.
		}
		issues = []issue{i}
	}
	// One file may serve several charts, and say the same under the key of each.
	reached := v.holding(s)
	for n := range issues {
		if i := &issues[n]; len(reached) > 0 && i.Severity != rules.Note {
			i.Severity, i.Effect = rules.Warning, "Only some pods, such as those of "+reached[0].document.object().String()+", get the same rule from another key."
			if !slices.ContainsFunc(v.workloads(), func(d *document) bool {
				return !slices.ContainsFunc(reached, func(b block) bool { return b.document == d })
			}) {
				i.Severity, i.Effect, i.Fix, i.remedy = rules.Note, "Every pod gets the same rule from another key.", nil, nil
			}
		}
	}
	return issues
}

func isScratchKey(key string) bool {
	return slices.ContainsFunc([]string{"x-", "_", "."}, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

func (c *checker) idle(v *verdict, s setting.Setting, why string) []issue {
	return []issue{newIssue(ruleUnreadValue, rules.Note, placeOf(v.stack, s.Path), fmt.Sprintf("%s has no effect in this release: %s", s.Path, why))}
}

// switchedOff gives the component or subchart around a path, at least a depth down, that is switched off.
func (c *checker) switchedOff(v *verdict, path manifest.Path, depth int) manifest.Path {
	for _, keys := range v.Off {
		if subchart := manifest.Keys(keys...); path.HasPrefix(subchart) && len(subchart) >= depth {
			return subchart
		}
	}
	for n := max(depth, 1); n < len(path); n++ {
		if slices.ContainsFunc(switchesOf(path[:n]), func(sw componentSwitch) bool { return c.isOff(v, sw) }) {
			return path[:n]
		}
	}
	return nil
}

// componentSwitch is a key by which charts commonly switch a component, with the value that means on.
type componentSwitch struct {
	path manifest.Path
	on   bool
}

func switchesOf(component manifest.Path) []componentSwitch {
	switches := []componentSwitch{{component.Key("disabled"), false}}
	for _, key := range []string{"enabled", "enable", "create", "deploy", "install"} {
		switches = append(switches, componentSwitch{component.Key(key), true})
	}
	return switches
}

func (c *checker) isOff(v *verdict, sw componentSwitch) bool {
	value, found := lookUp(v.stack.Values, sw.path)
	if !found {
		value, _ = lookUp(c.chart.defaults, sw.path)
	}
	state, isSwitch := value.(bool)
	return isSwitch && state != sw.on
}

// ignored explains a setting that the templates name, and that does not arrive all the same.
func (c *checker) ignored(v *verdict, s setting.Setting, mentions []mention) []issue {
	live := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return !c.chart.isLive(v.rendering, m) })
	if len(live) == 0 {
		return c.idle(v, s, shortName(mentions[0].template.ID)+", which reads it, does not render its object")
	}
	if other, ok := overriddenBy(v, s); ok {
		return c.idle(v, s, other.String()+" takes its place")
	}
	if slices.ContainsFunc(live, func(m mention) bool { return m.deeper }) && s.IsNative() {
		return []issue{c.inAnotherFormat(v, s)}
	}
	m := live[max(slices.IndexFunc(live, func(m mention) bool { return !m.onlyTests() }), 0)]
	at := fmt.Sprintf("%s:%d", shortName(m.template.ID), m.lineNumber())
	i := newIssue(ruleUnreadValue, rules.Warning, placeOf(v.stack, s.Path), fmt.Sprintf("the chart drops %s with these values", s.Path))
	i.Effect, i.Template = scheduledWithout, shortName(m.template.ID)
	i.Advice = at + " reads it, but not in this render: see the conditions around that line."
	if other := mistakenFor(s, m, m.line(1)); m.onlyTests() && other != nil {
		i.Severity, i.Advice = rules.Error, fmt.Sprintf("%s tests this value, but then prints %s: the fault is the chart's.", at, other)
	} else if other := mistakenFor(s, m, m.line(-1)); other != nil && isPlainTest(m.line(-1)) {
		i.Severity, i.Advice = rules.Error, fmt.Sprintf("%s prints this value only if %s is set: the fault is the chart's.", at, other)
	} else if advice := c.presetAdvice(v, s); advice != "" && !s.IsWord() {
		i.Rule, i.Severity, i.Advice = ruleOverwrittenValue, rules.Error, advice
		i.Message = fmt.Sprintf("the chart prints a rule of its own in place of %s", s.Path)
	}
	if !s.IsWord() && s.IsNative() && c.isPreset(s.Path) {
		i.Severity, i.Message = rules.Error, fmt.Sprintf("%s takes a word such as hard or soft, not a rule", s.Path)
		i.Advice = ""
		c.redirect(v, s, &i)
	}
	return []issue{i}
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

// overriddenBy finds a more particular setting that arrives, for which this one is only the fallback.
func overriddenBy(v *verdict, s setting.Setting) (manifest.Path, bool) {
	isShared := func(path manifest.Path) bool {
		return slices.ContainsFunc(path, func(step manifest.Step) bool {
			return isGlobal(step) || strings.HasPrefix(step.Key, "default") || strings.HasPrefix(step.Key, "common")
		})
	}
	for _, other := range v.settings {
		moreParticular := len(other.Path) > len(s.Path) && other.Path.HasPrefix(s.Path.Parent()) || isShared(s.Path) && !isShared(other.Path)
		if other.Role == s.Role && moreParticular && !other.IsEmpty() && len(v.holding(other)) > 0 {
			return other.Path, true
		}
	}
	return nil, false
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
	i := newIssue(ruleUnreadValue, rules.Error, placeInside(v.stack, s, path), fmt.Sprintf("the chart never reads %s: it has a format of its own there", path))
	i.Effect, i.Advice = scheduledWithout, c.ownFormat(path)
	if strings.HasSuffix(s.Path.LastKey(), "Preset") {
		c.redirect(v, s, &i)
	}
	return i
}

// mayBeOff reports whether a setting that no template names could still be read, by a route that the text does not show,
// in a part of the chart that is not rendered.
func (c *checker) mayBeOff(v *verdict, s setting.Setting) bool {
	scope := c.chart.scopeOf(s.Path)
	readable := c.chart.mayReadKey(scope, s.Path.LastKey())
	isIdle := func(m mention) bool { return !c.chart.isLive(v.rendering, m) }
	for parent := s.Path.Parent(); len(parent) > len(scope.Keys); parent = parent.Parent() {
		mentions := c.chart.mentions(parent)
		whole := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return m.deeper || m.onlyTests() })
		switch {
		case len(whole) > 0:
			// The chart takes this part whole: as a component, as one of many, or as text for an application.
			return slices.ContainsFunc(whole, isIdle) || readable && (c.chart.declares(s.Path) || !c.chart.declares(s.Path.Parent()) || len(s.Path) > len(parent)+1)
		case len(mentions) > 0 && !slices.ContainsFunc(mentions, func(m mention) bool { return !isIdle(m) }):
			return true
		}
	}
	known := c.chart.declares(s.Path) || len(s.Path) > len(scope.Keys)+1 && c.chart.declares(s.Path.Parent()) && len(c.chart.mentions(s.Path.Parent())) == 0
	_, overridden := overriddenBy(v, s)
	return known && readable && c.chart.passesValuesWhole(scope) && (len(s.Path) > len(scope.Keys)+1 && !c.isRendered(v, s.Path.Parent()) || overridden || len(v.workloads()) == 0)
}

// isRendered reports whether a workload is named for a component.
func (c *checker) isRendered(v *verdict, component manifest.Path) bool {
	return slices.ContainsFunc(v.workloads(), func(d *document) bool { return isNamedFor(d, component.LastKey()) })
}

// neverRead reports a setting under a key that the chart does not have, and whether that key is evidently a slip.
func (c *checker) neverRead(v *verdict, s setting.Setting) (i issue, misspelt bool) {
	i = newIssue(ruleUnreadValue, rules.Error, placeOf(v.stack, s.Path), fmt.Sprintf("the chart never reads %s", spell(s.Path)))
	i.Effect = scheduledWithout
	if slices.ContainsFunc(s.Path, isDotted) {
		i.Message += ": a dot separates keys for --set, but not in YAML"
	} else if c.chart.declares(s.Path) {
		i.Message += ", although its values.yaml lists it"
	}
	if !s.IsNative() || c.isPassedOn(s.Path) {
		i.Severity = rules.Warning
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
