package chartcheck

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/rules"
)

const nothingInstalled = "Helm stops before it installs anything."

func (c *checker) unparsable(syntax *layer.SyntaxError) issue {
	severity := rules.Error
	if c.Chart == nil {
		severity = rules.Warning
	}
	i := newIssue(ruleInvalidValues, severity, syntax.Place, "not valid YAML: "+syntax.Cause)
	i.Effect = "Helm cannot load these values."
	if strings.Contains(syntax.Text, "{{") {
		i.Advice = "Helm evaluates no template in values. A chart may pass a string to tpl, so quote the expression or write a \"|\" block."
	}
	return i
}

// explainFailure reports why Helm would give no manifests. A chart that gives up on purpose is an error, not a finding.
func (c *checker) explainFailure(v *verdict) ([]issue, error) {
	culprits := c.culprits(v)
	if len(culprits) == 0 {
		return c.explainRest(v)
	}
	r := c.mendFailure(v, culprits)
	var issues []issue
	for _, culprit := range culprits {
		i := c.failureAt(culprit.verdict, placeOf(v.stack, culprit.Path), &culprit.Setting)
		i.offer(r)
		issues = append(issues, i)
	}
	return issues, nil
}

// culprit is a setting, with the failure that it causes.
type culprit struct {
	setting.Setting
	verdict *verdict
}

// culprits takes the user's settings out, and if the render then works, puts them back one at a time.
func (c *checker) culprits(v *verdict) (culprits []culprit) {
	suspects := slices.DeleteFunc(slices.Clone(v.settings), func(s setting.Setting) bool {
		return manifest.TypeOf(s.Node) == manifest.Null || c.chart.isDefault(s.Path, s.Node) || slices.ContainsFunc(s.Path, manifest.Step.IsIndex)
	})
	without := func(settings []setting.Setting) *verdict {
		paths := make([]manifest.Path, len(settings))
		for i, s := range settings {
			paths[i] = s.Path
		}
		after, _ := c.judge(v.stack.Without(paths))
		return after
	}
	if len(suspects) == 0 {
		return nil
	}
	if calm := without(suspects); calm == nil || calm.failed() {
		return nil
	}
	for n, s := range suspects {
		alone := v
		if len(suspects) > 1 {
			alone = without(slices.Delete(slices.Clone(suspects), n, n+1))
		}
		if alone != nil && alone.failed() && (s.Shape != nil || !c.isUnknown(s.Node)) {
			culprits = append(culprits, culprit{s, alone})
		}
	}
	return culprits
}

// mendFailure finds an edit for each culprit that works while the others are taken out, then proves them together.
func (c *checker) mendFailure(v *verdict, culprits []culprit) *remedy {
	var all attempt
	var targets []manifest.Path
	for n, culprit := range culprits {
		var others []manifest.Path
		for _, other := range slices.Delete(slices.Clone(culprits), n, n+1) {
			others = append(others, other.Path)
		}
		try, target := c.findWorking(v, culprit.Setting, others)
		if try == nil {
			return nil
		}
		all, targets = all.then(try), append(targets, target)
	}
	return c.prove(v, func(after *verdict) bool { return c.deliversAll(after, targets) }, all)
}

// findWorking gives the first edit after which a setting arrives, and the key that it then has.
func (c *checker) findWorking(v *verdict, s setting.Setting, without []manifest.Path) (attempt, manifest.Path) {
	target, attempts := s.Path, []attempt{c.reshape(s.Path, keepForm, false), c.reshape(s.Path, asText, false)}
	switch {
	case s.IsNative() && c.isPreset(s.Path):
		target = s.Path.Parent().Key("affinity", s.Role.Key())
		if s.Path.Parent().LastKey() == "affinity" || !c.chart.declares(target.Parent()) {
			return nil, nil
		}
		attempts = []attempt{move(s.Path, target)}
	case s.IsText():
		attempts[1] = c.reshape(s.Path, asStructure, false)
		attempts = append(attempts, c.reshape(s.Path, asStructure, true))
	}
	for _, try := range attempts {
		p, err := try(v.stack)
		if err != nil {
			continue
		}
		if after, err := c.judge(p.stack.Without(without)); err == nil && c.delivers(after, target) {
			return try, target
		}
	}
	return nil, nil
}

// explainRest reports a failure that no scheduling value causes.
func (c *checker) explainRest(v *verdict) ([]issue, error) {
	if len(v.refused) > 0 {
		return c.refusals(v)
	}
	if v.failure != nil && v.failure.Deliberate {
		return nil, fmt.Errorf("render chart %s: %w", c.Chart, v.failure)
	}
	place, given := c.failingValue(v)
	i := c.failureAt(v, place, nil)
	if _, n := manifest.At(v.stack.Tree, place.Path); given && c.isUnknown(n) || !given && c.Unknowns && setting.IsUnknown(string(manifest.JSON(v.stack.Tree))) {
		i.Severity = rules.Note
		i.Effect = "The values hold variables that only the cluster can fill in, which may be the cause. The release was not checked."
	}
	return []issue{i}, nil
}

func (c *checker) refusals(v *verdict) ([]issue, error) {
	var issues []issue
	for _, violation := range v.refused {
		path := pathOf(v.stack.Tree, violation.Keys)
		if _, n := manifest.At(v.stack.Tree, path); n == nil || len(path) == 0 {
			return nil, fmt.Errorf("values do not meet the schema of chart %s: at '/%s': %s", c.Chart, strings.Join(violation.Keys, "/"), violation.Cause)
		}
		place := placeOf(v.stack, path)
		i := newIssue(ruleInvalidValues, rules.Error, place, fmt.Sprintf("the chart's values.schema.json refuses %s: %s", path, violation.Cause))
		if i.Effect = nothingInstalled; place.Secret || layer.MentionsSecret(path.String()) {
			i.conceal()
		}
		// The branches of an anyOf each refuse the same value.
		if len(issues) == 0 || issues[len(issues)-1].Path != i.Path {
			issues = append(issues, i)
		}
	}
	return issues, nil
}

// failingValue gives the place of the user's value that the failing line of the template names, or else that line.
func (c *checker) failingValue(v *verdict) (place layer.Place, given bool) {
	template, place := c.failingLine(v)
	scope := c.chart.scopeHolding(template)
	text := place.Text
	if v.failure != nil {
		text = v.failure.Cause + " " + text
	}
	for _, path := range valuesIn(text) {
		path = manifest.Keys(scope.Keys...).Join(path)
		// A scalar on the way is what keeps the template from the rest of the path.
		for at := path; len(at) > len(scope.Keys); at = at.Parent() {
			if _, n := manifest.At(v.stack.Tree, at); n != nil && (len(at) == len(path) || manifest.TypeOf(n) != manifest.Mapping) {
				return placeOf(v.stack, at), true
			}
		}
	}
	return place, false
}

func (c *checker) failingLine(v *verdict) (template string, place layer.Place) {
	if v.failure != nil {
		if v.failure.Template == "" {
			return "", layer.Place{File: c.Chart.String()}
		}
		return v.failure.Template, templateLine(c.chart.fileOf(v.failure.Template), v.failure.Line)
	}
	return v.broken.Template, placeInTemplate(c.chart.fileOf(v.broken.Template), v.broken.Text, brokenAt(v.broken).Line)
}

func brokenAt(d *document) *manifest.SyntaxError {
	if syntax, ok := errors.AsType[*manifest.SyntaxError](d.err); ok {
		return syntax
	}
	return &manifest.SyntaxError{Line: 1, Cause: d.err.Error()}
}

// failureAt words a failure, for the setting that causes it or for none.
func (c *checker) failureAt(v *verdict, place layer.Place, s *setting.Setting) issue {
	i := newIssue(ruleRenderFailure, rules.Error, place, "the chart does not render")
	if len(place.Path) > 0 {
		i.Message = fmt.Sprintf("the chart does not render with this %s", place.Path)
	}
	if len(v.refused) > 0 {
		i.Rule, i.Effect = ruleInvalidValues, nothingInstalled
		i.Message = fmt.Sprintf("the chart's values.schema.json refuses %s: %s", pathOf(v.stack.Tree, v.refused[0].Keys), v.refused[0].Cause)
	} else {
		template, line := c.failingLine(v)
		i.Template = shortName(template)
		cause, shown := c.causeOf(v)
		i.Message += ": " + cause
		i.Effect = nothingInstalled + shown
		if line.File != place.File && line.Text != "" {
			i.Effect += fmt.Sprintf("\n%s says:\n    %s", line, strings.TrimSpace(line.Text))
		}
	}
	if s != nil && !s.IsText() {
		switch {
		case c.isPreset(s.Path):
			i.Message = fmt.Sprintf("%s takes a word such as hard or soft, not %s", s.Path, manifest.TypeOf(s.Node))
		case v.failure != nil && strings.Contains(v.failure.Cause, "expected string"):
			i.Message = fmt.Sprintf("%s is %s, but this chart takes only a string there, as tpl does", s.Path, manifest.TypeOf(s.Node))
		}
	}
	if place.Secret {
		i.conceal()
	} else if len(place.Path) > 0 && v.broken != nil && v.broken.isKind("Secret") {
		i.Excerpt = nil
	}
	return i
}

// causeOf gives Helm's cause, and the rendered lines around it where they are safe to show.
func (c *checker) causeOf(v *verdict) (cause, shown string) {
	if v.failure != nil {
		return firstLine(v.failure), ""
	}
	syntax := brokenAt(v.broken)
	cause = fmt.Sprintf("%s prints text that is not YAML: %s", shortName(v.broken.Template), syntax.Cause)
	if v.broken.isKind("Secret") || v.stack.HasSecrets() {
		return cause, ""
	}
	const before, widest = 3, 160
	lines := strings.Split(v.broken.Text, "\n")
	for n := max(syntax.Line-before, 1); n <= min(syntax.Line+1, len(lines)); n++ {
		text := lines[n-1]
		if layer.MentionsSecret(strings.Join(lines[max(n-2, 0):n], "")) {
			text = layer.Hidden
		}
		shown += fmt.Sprintf("\n  %4d | %s", n, strings.ToValidUTF8(text[:min(len(text), widest)], ""))
	}
	return cause, " It rendered:" + shown
}

func firstLine(failure *render.TemplateError) string {
	line, _, _ := strings.Cut(failure.Cause, "\n")
	return line
}
