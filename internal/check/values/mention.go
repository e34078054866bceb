package values

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// A render shows that a value went nowhere, but not why. The text of the templates tells a key that the chart
// never reads from one whose component is switched off.

// mention is a place where a template names a value.
type mention struct {
	// scope is the chart with whose values the template runs.
	scope    render.Scope
	template render.Template
	offset   int
	// deeper is set when the template goes on to a key below the value.
	deeper bool
}

// mentions finds where the chart and its subcharts name the value at a path, as .Values.a.b.
func (o *outline) mentions(path manifest.Path) []mention {
	var found []mention
	for _, scope := range o.scopes {
		keys := manifest.Keys(scope.Keys...)
		if len(keys) > 0 && isLibrary(scope) {
			continue // Its helpers run with the values of the chart that calls them.
		}
		var own manifest.Path
		if global := slices.IndexFunc(path, isGlobal); global >= 0 && keys.HasPrefix(path[:global]) {
			own = path[global:]
		} else if path.HasPrefix(keys) && len(path) > len(keys) {
			own = path[len(keys):]
		} else {
			continue
		}
		for _, template := range o.visibleTo(scope) {
			found = append(found, findMentions(scope, template, "Values."+own.String())...)
		}
	}
	return found
}

// reads reports whether the chart declares or names a value.
func (o *outline) reads(path manifest.Path) bool {
	return o.declares(path) || len(o.mentions(path)) > 0
}

func isGlobal(step manifest.Step) bool { return step.Key == "global" }

// visibleTo gives the templates that may run with a chart's values: its own, and the helpers of its subcharts.
func (o *outline) visibleTo(scope render.Scope) []render.Template {
	templates := slices.DeleteFunc(slices.Clone(scope.Templates), func(t render.Template) bool { return strings.HasSuffix(t.ID, "NOTES.txt") })
	for _, other := range o.scopes {
		if len(other.Keys) == len(scope.Keys)+1 && slices.Equal(other.Keys[:len(scope.Keys)], scope.Keys) && isLibrary(other) {
			templates = append(templates, other.Templates...)
		}
	}
	return templates
}

func isLibrary(scope render.Scope) bool {
	return !slices.ContainsFunc(scope.Templates, func(t render.Template) bool { return !render.IsPartial(t.ID) && !strings.HasSuffix(t.ID, ".txt") })
}

func findMentions(scope render.Scope, template render.Template, name string) []mention {
	var found []mention
	for from := 0; ; {
		at := bytes.Index(template.Data[from:], []byte(name))
		if at < 0 {
			return found
		}
		at += from
		from = at + len(name)
		if from == len(template.Data) || !isWordByte(template.Data[from]) {
			found = append(found, mention{scope, template, at, from < len(template.Data) && template.Data[from] == '.'})
		}
	}
}

func isWordByte(b byte) bool {
	return b == '_' || '0' <= b && b <= '9' || 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z'
}

func (m mention) lineNumber() int { return bytes.Count(m.template.Data[:m.offset], []byte("\n")) + 1 }

// line gives the line of the mention, or one a distance from it.
func (m mention) line(distance int) string {
	return templateLine(m.template.File, m.lineNumber()+distance).LineText()
}

// onlyTests reports whether the value stands in the condition of an if.
func (m mention) onlyTests() bool {
	before := m.template.Data[:m.offset]
	action := strings.TrimLeft(string(before[max(bytes.LastIndex(before, []byte("{{")), 0):]), "{- ")
	return strings.HasPrefix(action, "if ") || strings.HasPrefix(action, "else if ")
}

// valuesIn lists the values that a text names.
func valuesIn(text string) []manifest.Path {
	var paths []manifest.Path
	for _, match := range regexp.MustCompile(`Values\.(\w+(?:\.\w+)*)`).FindAllStringSubmatch(text, -1) {
		paths = append(paths, manifest.Keys(strings.Split(match[1], ".")...))
	}
	return paths
}

// says reports whether any template that may run with a chart's values has one of the texts.
func (o *outline) says(scope render.Scope, texts ...string) bool {
	return slices.ContainsFunc(o.visibleTo(scope), func(t render.Template) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(t.Data, []byte(text)) })
	})
}

// mayReadKey reports whether a template has a key as a field or a string, as it must to read it by any route.
func (o *outline) mayReadKey(scope render.Scope, key string) bool {
	return o.says(scope, `"`+key+`"`) || slices.ContainsFunc(o.visibleTo(scope), func(t render.Template) bool { return len(findMentions(scope, t, "."+key)) > 0 })
}

// passesValuesWhole reports whether a chart hands on all its values at once, to index, range or merge.
func (o *outline) passesValuesWhole(scope render.Scope) bool {
	return slices.ContainsFunc(o.visibleTo(scope), func(t render.Template) bool {
		return slices.ContainsFunc(findMentions(scope, t, ".Values"), func(m mention) bool { return !m.deeper })
	})
}

// isLive reports whether the object in which a mention stands was certainly rendered.
func (o *outline) isLive(r *rendering, m mention) bool { return o.reaches(r, m, map[string]bool{}) }

func (o *outline) reaches(r *rendering, m mention, visited map[string]bool) bool {
	if !render.IsPartial(m.template.ID) {
		return r.hasAllOf(m.template)
	}
	name := definitionAt(m)
	if name == "" || visited[name] {
		return false
	}
	visited[name] = true
	return slices.ContainsFunc(o.visibleTo(m.scope), func(t render.Template) bool {
		return slices.ContainsFunc(findMentions(m.scope, t, name), func(call mention) bool { return o.reaches(r, call, visited) })
	})
}

// definitionAt gives the quoted name of the helper in which a mention stands.
func definitionAt(m mention) string {
	const keyword = `define "`
	at := bytes.LastIndex(m.template.Data[:m.offset], []byte(keyword))
	if at < 0 {
		return ""
	}
	name, _, _ := bytes.Cut(m.template.Data[at+len(keyword):], []byte(`"`))
	return `"` + string(name) + `"`
}

// hasAllOf reports whether a template rendered as many objects as it spells out.
func (r *rendering) hasAllOf(template render.Template) bool {
	count := func(key string) int { return bytes.Count(append([]byte("\n"), template.Data...), []byte("\n"+key)) }
	rendered := 0
	for _, d := range r.documents {
		if d.Template == template.ID && d.MayContain("kind:") {
			rendered++
		}
	}
	return rendered >= max(1, min(count("kind:"), count("metadata:")))
}
