package chartcheck

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/rules"
)

// mangles reports whether a setting is right as it is given, and the template gives it the wrong shape or place.
func (c *checker) mangles(s setting.Setting, f fault) bool {
	if !isStructural(f.Rule) || s.Shape == nil || schema.RoleOfKey(s.Path.LastKey()) != s.Role || isPrintedAsText(s, f) || c.isStray(s, f) {
		return false
	}
	if f.Rule == ruleMissingField && slices.ContainsFunc(f.document.blocks(), func(b block) bool {
		return b.role == s.Role && f.path.HasPrefix(b.path) && manifest.Equal(b.node, s.Shape)
	}) {
		return false // It arrived as it was written.
	}
	if own := c.chart.defaultAt(s.Path); own != nil && manifest.TypeOf(own) != manifest.TypeOf(s.Node) && s.Role != schema.NodeSelector && s.Role != schema.Tolerations {
		if kind := manifest.TypeOf(own); kind != manifest.Null && !s.IsText() {
			return false // The chart has a format of its own.
		}
	}
	return len(schema.Walk(s.Shape, schema.Block(s.Role))) == 0 && !setting.HasExpression(string(manifest.JSON(f.document.at(f.path))))
}

// isPrintedAsText reports whether the fault is that a setting's string reaches the pod as a string.
func isPrintedAsText(s setting.Setting, f fault) bool {
	n := f.document.at(f.path)
	return s.IsText() && manifest.TypeOf(n) == manifest.String && setting.RoleOf(f.path.LastKey()) == s.Role
}

func (c *checker) mangled(v *verdict, s setting.Setting, f fault) issue {
	i := newIssue(ruleMisdirectedValue, rules.Warning, placeOf(v.stack, s.Path), fmt.Sprintf("%s is valid, but the chart does not render it as it is written", s.Path))
	i.about(f.document)
	i.Advice = "The fault is the template's. Until it is mended, a post-renderer can repair the manifests."
	return i
}

func (c *checker) atValue(v *verdict, ch charge, r *remedy) issue {
	i := issue{Finding: ch.Finding}
	path := ch.culprit.path
	s, inSetting := v.settingAt(path)
	if inSetting && isPrintedAsText(s, ch.fault) {
		path = s.Path
		if !s.IsWord() {
			i.Message = fmt.Sprintf("%s is a string, but this chart prints it as it is, so it stays one", path)
			i.Advice = fmt.Sprintf(`Write it as %s, with no "|" and no quotes.`, schema.Block(s.Role).Kind)
		}
	}
	if inner := len(path) - len(s.Path); inSetting && inner <= len(ch.culprit.rendered) {
		// Advice names places in the manifest, and the user edits the values.
		if block := ch.culprit.rendered[:len(ch.culprit.rendered)-inner]; schema.RoleOfKey(block.LastKey()) == s.Role {
			i.Advice = strings.ReplaceAll(i.Advice, block.String(), s.Path.String())
		}
	}
	if inSetting && c.isStray(s, ch.fault) {
		i.Advice, i.Fix = fmt.Sprintf("It is indented into %s, which the chart prints as it is.", s.Path.Parent()), nil
	}
	place := placeInside(v.stack, s, path)
	i.moveTo(place)
	i.Template = shortName(ch.document.Template)
	if i.Rule != ruleMissingField && setting.HasExpression(manifest.Text(ch.document.at(ch.path))) {
		i.Advice = sentences("This chart does not evaluate {{ }} in "+v.unitOf(path).String()+": write out what it stands for.", c.evaluationHint(r))
	}
	if part, ok := v.stack.Origin(path); ok && part.IsAssignment() && i.Rule == ruleWrongType && r == nil && manifest.TypeOf(part.Node).IsScalar() {
		i.Advice = sentences(i.Advice, "--set types true, false and digits by itself; --set-string does not.")
	}
	if !ch.confirmed && r == nil {
		i.Message += " (traced here by its content; a second render did not confirm it)"
	}
	i.offer(r)
	if place.Secret {
		i.conceal()
	}
	return i
}

func (c *checker) evaluationHint(r *remedy) string {
	if r != nil || c.Name != "" {
		return ""
	}
	return "With --release NAME, `fix` can do that."
}

// placeInside says where a value was written, even if that is in the YAML of a setting's string.
func placeInside(stack *layer.Stack, s setting.Setting, path manifest.Path) layer.Place {
	part, ok := stack.Origin(path)
	if !ok || !s.IsText() || len(path) <= len(s.Path) {
		return placeOf(stack, path)
	}
	key, n := manifest.At(s.Shape, path[len(s.Path):])
	if key != nil {
		n = key
	}
	if n == nil {
		return part.Place()
	}
	place := part.PlaceInside(n.Line, n.Column)
	place.Path = path
	return place
}

func (c *checker) atDefault(ch charge) issue {
	i := c.atTemplate(ch.fault)
	if part, ok := c.chart.written().Origin(ch.culprit.path); ok && ch.confirmed {
		i.moveTo(part.Place())
		i.Advice = sentences(i.Advice, "This is the chart's default, which your values can override.")
	}
	return i
}

// atTemplate reports a fault of the chart's own, at the line of the template that most likely printed it.
func (c *checker) atTemplate(f fault) issue {
	i := issue{Finding: f.Finding, blamed: f.document}
	i.Fix = asSuggestion(f.Fix)
	if f.document == nil {
		return i
	}
	file := c.chart.fileOf(f.document.Template)
	place := placeInTemplate(file, f.document.Text, f.Line)
	i.moveTo(place)
	i.Path, i.Template = f.Path, shortName(f.document.Template)
	return i
}

// placeInTemplate finds the line that printed a line of a document, or failing that the nearest key above it.
func placeInTemplate(template render.File, rendered string, line int) layer.Place {
	source, output := strings.Split(string(template.Data), "\n"), strings.Split(rendered, "\n")
	for at := min(line, len(output)) - 1; at >= 0; at-- {
		key, _, isKey := strings.Cut(strings.TrimLeft(output[at], " -"), ":")
		if !isKey || key == "" {
			continue
		}
		starts := func(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, " -"), key+":") }
		// The same key's turn in the output picks among its lines in the template.
		turn, best := len(slices.DeleteFunc(slices.Clone(output[:at]), func(text string) bool { return !starts(text) })), -1
		for n, text := range source {
			if starts(text) && (best < 0 || turn >= 0) {
				best, turn = n, turn-1
			}
		}
		if best >= 0 {
			return templateLine(template, best+1)
		}
	}
	return templateLine(template, 1)
}

func templateLine(template render.File, line int) layer.Place {
	place := layer.Place{File: template.Name, Line: line, Column: 1}
	if lines := strings.Split(string(template.Data), "\n"); line >= 1 && line <= len(lines) {
		text := strings.TrimSuffix(lines[line-1], "\r")
		place.Column += len(text) - len(strings.TrimLeft(text, " "))
		if !layer.MentionsSecret(text) || strings.Contains(text, "{{") {
			place.Text = text
		}
	}
	return place
}

// joinRepeats reports a value once, however many objects it reaches.
func joinRepeats(issues []issue) []issue {
	var joined []issue
	others := map[int][]string{}
	for _, i := range issues {
		at := slices.IndexFunc(joined, func(j issue) bool {
			return i.blamed == nil && i.Rule == j.Rule && i.File == j.File && i.Line == j.Line && i.Column == j.Column &&
				i.Message == j.Message && i.Severity == j.Severity && (i.Line > 0 || i.Path == j.Path)
		})
		if at < 0 {
			joined = append(joined, i)
		} else if name := i.Object.String(); i.Object != joined[at].Object && !slices.Contains(others[at], name) {
			others[at] = append(others[at], name)
		}
	}
	for at, objects := range others {
		joined[at].Effect = sentences(joined[at].Effect, "The same holds for "+enumerate(objects, "and")+".")
	}
	return joined
}
