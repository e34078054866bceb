package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// mangles reports whether a setting is right as it is given, and the template gives it the wrong shape or place.
func (c *checker) mangles(s setting.Setting, f fault) bool {
	if !f.Class.IsShape() || s.Shape == nil || schema.RoleOfKey(s.Path.LastKey()) != s.Role || isPrintedAsText(s, f) || c.isStray(s, f) {
		return false
	}
	if f.Class == finding.MissingKey && slices.ContainsFunc(f.document.blocks(), func(b block) bool {
		return b.role == s.Role && f.Path.HasPrefix(b.path) && manifest.Equal(b.node, s.Shape)
	}) {
		return false // It arrived as it was written.
	}
	if own := c.chart.defaultAt(s.Path); own != nil && manifest.TypeOf(own) != manifest.TypeOf(s.Node) && s.Role != schema.NodeSelector && s.Role != schema.Tolerations {
		if kind := manifest.TypeOf(own); kind != manifest.Null && !s.IsText() {
			return false // The chart has a format of its own.
		}
	}
	return len(schema.Walk(s.Shape, schema.Block(s.Role))) == 0 && !setting.HasExpression(string(manifest.JSON(f.document.at(f.Path))))
}

// isPrintedAsText reports whether the fault is that a setting's string reaches the pod as a string.
func isPrintedAsText(s setting.Setting, f fault) bool {
	n := f.document.at(f.Path)
	return s.IsText() && manifest.TypeOf(n) == manifest.String && setting.RoleOf(f.Path.LastKey()) == s.Role
}

func (c *checker) mangled(v *verdict, s setting.Setting, f fault) issue {
	i := newIssue(misdirectedValueRule(), finding.Warning, placeOf(v.stack, s.Path), fmt.Sprintf("%s is valid, but the chart does not render it as it is written", s.Path))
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
			i.MoveHomes(block, s.Path)
		}
	}
	if inSetting && c.isStray(s, ch.fault) {
		i.Advice, i.Fix = fmt.Sprintf("It is indented into %s, which the chart prints as it is.", s.Path.Parent()), nil
	}
	i.moveTo(placeInside(v.stack, s, path))
	i.Secret = i.Secret || !i.Class.IsShape() && i.Class != finding.Residue && v.isSecret(path)
	i.Template = shortName(ch.document.Template)
	if i.Class != finding.MissingKey && setting.HasExpression(manifest.Text(ch.document.at(ch.Path))) {
		i.Advice = finding.Sentences("This chart does not evaluate {{ }} in "+v.unitOf(path).String()+": write out what it stands for.", c.evaluationHint(r))
	}
	if part, ok := v.stack.Origin(path); ok && part.IsAssignment() && i.Class == finding.WrongType && r == nil && manifest.TypeOf(part.Node).IsScalar() && manifest.TypeOf(part.Node) != manifest.String {
		i.Advice = finding.Sentences(i.Advice, "--set types true, false and digits by itself; --set-string does not.")
	}
	if !ch.confirmed && r == nil {
		i.Message += " (traced here by its content; a second render did not confirm it)"
	}
	i.offer(r)
	return i
}

func (c *checker) evaluationHint(r *remedy) string {
	if r != nil || c.Name != "" {
		return ""
	}
	return "With --release NAME, `fix` can do that."
}

// placeInside says where a value was written, even if that is in the YAML of a setting's string.
func placeInside(stack *layer.Stack, s setting.Setting, path manifest.Path) finding.Place {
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
		i.Place = part.Place()
		i.Advice = finding.Sentences(i.Advice, "This is the chart's default, which your values can override.")
	}
	return i
}

// atTemplate reports a fault of the chart's own, at the line of the template that most likely printed it.
func (c *checker) atTemplate(f fault) issue {
	i := issue{Finding: f.Finding, blamed: f.document}
	i.Fix = f.Fix.Suggested()
	if f.document == nil {
		return i
	}
	i.Place = placeInTemplate(c.chart.fileOf(f.document.Template), f.document.File, f.Line)
	i.Path, i.Template = f.Path, shortName(f.document.Template)
	i.Origin.Cause, i.Origin.Ordinal = finding.InTemplate, f.document.ordinal
	return i
}

// placeInTemplate finds the line that printed a line of a document, or failing that the nearest key above it.
func placeInTemplate(template render.File, rendered *manifest.File, line int) finding.Place {
	source, output := strings.Split(string(template.Data), "\n"), strings.Split(string(rendered.Text), "\n")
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

func templateLine(template render.File, line int) finding.Place {
	place := finding.Place{File: template.Name, Line: line, Source: manifest.NewFile(template.Name, template.Data)}
	place.Column = 1 + len(place.LineText()) - len(strings.TrimLeft(place.LineText(), " "))
	return place
}
