package usage

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// A render shows that a value went nowhere, but not why. The text of the templates tells a key that the chart
// never reads from one whose component is switched off.

// Mention is a place where a template names a value.
type Mention struct {
	// Scope is the chart with whose values the template runs.
	Scope    render.Scope
	Template render.Template
	offset   int
	// Deeper is set when the template goes on to a key below the value.
	Deeper bool
}

// Mentions finds where the chart and its subcharts name the value at a path, as .Values.a.b.
func (c *Chart) Mentions(path manifest.Path) []Mention {
	var found []Mention
	for _, scope := range c.Scopes {
		keys := manifest.Keys(scope.Keys...)
		if len(keys) > 0 && isLibrary(scope) {
			continue // Its helpers run with the values of the chart that calls them.
		}
		var own manifest.Path
		if global := slices.IndexFunc(path, IsGlobal); global >= 0 && keys.HasPrefix(path[:global]) {
			own = path[global:]
		} else if path.HasPrefix(keys) && len(path) > len(keys) {
			own = path[len(keys):]
		} else {
			continue
		}
		for _, template := range c.visibleTo(scope) {
			found = append(found, findMentions(scope, template, "Values."+own.String())...)
		}
	}
	return found
}

// Reads reports whether the chart declares or names a value.
func (c *Chart) Reads(path manifest.Path) bool {
	return c.Declares(path) || len(c.Mentions(path)) > 0
}

// IsGlobal reports whether a key is the one whose values all subcharts get.
func IsGlobal(step manifest.Step) bool { return step.Key == "global" }

// visibleTo gives the templates that may run with a chart's values: its own, and the helpers of its subcharts.
func (c *Chart) visibleTo(scope render.Scope) []render.Template {
	templates := slices.DeleteFunc(slices.Clone(scope.Templates), func(t render.Template) bool { return strings.HasSuffix(t.ID, "NOTES.txt") })
	for _, other := range c.Scopes {
		if len(other.Keys) == len(scope.Keys)+1 && slices.Equal(other.Keys[:len(scope.Keys)], scope.Keys) && isLibrary(other) {
			templates = append(templates, other.Templates...)
		}
	}
	return templates
}

func isLibrary(scope render.Scope) bool {
	return !slices.ContainsFunc(scope.Templates, func(t render.Template) bool { return !render.IsPartial(t.ID) && !strings.HasSuffix(t.ID, ".txt") })
}

func findMentions(scope render.Scope, template render.Template, name string) []Mention {
	var found []Mention
	for from := 0; ; {
		at := bytes.Index(template.Data[from:], []byte(name))
		if at < 0 {
			return found
		}
		at += from
		from = at + len(name)
		if from == len(template.Data) || !isWordByte(template.Data[from]) {
			found = append(found, Mention{scope, template, at, from < len(template.Data) && template.Data[from] == '.'})
		}
	}
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

// LineNumber gives the line of the mention in its template.
func (m Mention) LineNumber() int { return bytes.Count(m.Template.Data[:m.offset], []byte("\n")) + 1 }

// Line gives the line of the mention, or one a distance from it.
func (m Mention) Line(distance int) string {
	return TemplateLine(m.Template.File, m.LineNumber()+distance).LineText()
}

// OnlyTests reports whether the value stands in the condition of an if.
func (m Mention) OnlyTests() bool {
	before := m.Template.Data[:m.offset]
	action := strings.TrimLeft(string(before[max(bytes.LastIndex(before, []byte("{{")), 0):]), "{- ")
	return strings.HasPrefix(action, "if ") || strings.HasPrefix(action, "else if ")
}

// ValuesIn lists the values that a text names.
func ValuesIn(text string) []manifest.Path {
	var paths []manifest.Path
	for _, match := range regexp.MustCompile(`Values\.(\w+(?:\.\w+)*)`).FindAllStringSubmatch(text, -1) {
		paths = append(paths, manifest.Keys(strings.Split(match[1], ".")...))
	}
	return paths
}

// Says reports whether any template that may run with a chart's values has one of the texts.
func (c *Chart) Says(scope render.Scope, texts ...string) bool {
	return slices.ContainsFunc(c.visibleTo(scope), func(t render.Template) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(t.Data, []byte(text)) })
	})
}

// MayReadKey reports whether a template has a key as a field or a string, as it must to read it by any route.
func (c *Chart) MayReadKey(scope render.Scope, key string) bool {
	return c.Says(scope, `"`+key+`"`) || slices.ContainsFunc(c.visibleTo(scope), func(t render.Template) bool { return len(findMentions(scope, t, "."+key)) > 0 })
}

// PassesValuesWhole reports whether a chart hands on all its values at once, to index, range or merge.
func (c *Chart) PassesValuesWhole(scope render.Scope) bool {
	return slices.ContainsFunc(c.visibleTo(scope), func(t render.Template) bool {
		return slices.ContainsFunc(findMentions(scope, t, ".Values"), func(m Mention) bool { return !m.Deeper })
	})
}

// IsPassedOn reports whether a template prints something around a path as it is, whatever keys it has.
func (c *Chart) IsPassedOn(path manifest.Path) bool {
	for path = path.Parent(); len(path) > 0; path = path.Parent() {
		if slices.ContainsFunc(c.Mentions(path), func(m Mention) bool {
			return !m.Deeper && (strings.Contains(m.Line(0), "toYaml") || strings.Contains(m.Line(0), "Json"))
		}) {
			return true
		}
	}
	return false
}

func (c *Chart) findSchedulingKeys() []setting.Setting {
	var paths []manifest.Path
	for _, s := range c.Declared() {
		paths = append(paths, s.Path)
	}
	for _, scope := range c.Scopes {
		var text strings.Builder
		for _, template := range c.visibleTo(scope) {
			for line := range strings.Lines(string(template.Data)) {
				if schema.MayNameBlock([]byte(line), "") {
					text.WriteString(line)
				}
			}
		}
		for _, path := range ValuesIn(text.String()) {
			if IsGlobal(path[0]) {
				paths = append(paths, path)
			} else {
				paths = append(paths, manifest.Keys(scope.Keys...).Join(path))
			}
		}
	}
	var keys []setting.Setting
	seen := map[string]bool{}
	for _, path := range paths {
		// A subchart's copy of a global is no key of its own.
		if slices.IndexFunc(path, IsGlobal) <= 0 && !seen[path.String()] {
			seen[path.String()], keys = true, append(keys, setting.Setting{Path: path, Role: setting.RoleOf(path.LastKey())})
		}
	}
	return keys
}

// IsLive reports whether the object in which a mention stands was certainly rendered.
func (c *Chart) IsLive(m Mention, isRendered func(render.Template) bool) bool {
	return c.reaches(isRendered, m, map[string]bool{})
}

func (c *Chart) reaches(isRendered func(render.Template) bool, m Mention, visited map[string]bool) bool {
	if !render.IsPartial(m.Template.ID) {
		return isRendered(m.Template)
	}
	name := definitionAt(m)
	if name == "" || visited[name] {
		return false
	}
	visited[name] = true
	return slices.ContainsFunc(c.visibleTo(m.Scope), func(t render.Template) bool {
		return slices.ContainsFunc(findMentions(m.Scope, t, name), func(call Mention) bool { return c.reaches(isRendered, call, visited) })
	})
}

// definitionAt gives the quoted name of the helper in which a mention stands.
func definitionAt(m Mention) string {
	const keyword = `define "`
	at := bytes.LastIndex(m.Template.Data[:m.offset], []byte(keyword))
	if at < 0 {
		return ""
	}
	name, _, _ := bytes.Cut(m.Template.Data[at+len(keyword):], []byte(`"`))
	return `"` + string(name) + `"`
}

// WithHelpers gives a text followed by the helpers that it calls, directly or not.
func (c *Chart) WithHelpers(text string) string {
	helpers := map[string]string{}
	for _, scope := range c.Scopes {
		for _, template := range scope.Templates {
			for _, definition := range strings.Split(string(template.Data), `define "`)[1:] {
				name, body, _ := strings.Cut(definition, `"`)
				// What follows the last end is the comment on the next helper.
				helpers[name] += body[:max(strings.LastIndex(body, "end "), strings.LastIndex(body, "end}"), 0)]
			}
		}
	}
	for grown := true; grown; {
		grown = false
		for name, body := range helpers {
			if strings.Contains(text, `"`+name+`"`) {
				text, grown = text+body, true
				delete(helpers, name)
			}
		}
	}
	return text
}

// IsInLibrary reports whether a path leads into a library chart, whose keys are defaults for the charts that use it.
func (c *Chart) IsInLibrary(path manifest.Path) bool {
	scope := c.ScopeOf(path)
	return len(scope.Keys) > 0 && isLibrary(scope)
}
