package values

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/secret"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

const nothingInstalled = "Helm stops before it installs anything."

func (c *checker) unparsable(syntax *layer.SyntaxError) issue {
	severity := finding.Error
	if c.Chart == nil {
		severity = finding.Warning
	}
	i := newIssue(invalidValuesRule(), severity, syntax.Place, "not valid YAML: "+syntax.Cause)
	i.Effect = "Helm cannot load these values."
	if strings.Contains(syntax.LineText(), "{{") {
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
		failure := *v.failure
		failure.Cause = c.causeWithoutSecrets(v)
		return nil, fmt.Errorf("render chart %s: %w", c.Chart, &failure)
	}
	place, given := c.failingValue(v)
	i := c.failureAt(v, place, nil)
	if _, n := manifest.At(v.stack.Tree, place.Path); given && c.isUnknown(n) || !given && c.Unknowns && setting.IsUnknown(string(manifest.JSON(v.stack.Tree))) {
		i.Severity = finding.Note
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
		i := newIssue(invalidValuesRule(), finding.Error, place, fmt.Sprintf("the chart's values.schema.json refuses %s: %s", path, violation.Cause))
		i.Effect, i.Secret = nothingInstalled, place.Secret || v.isSecret(path)
		// The branches of an anyOf each refuse the same value.
		if len(issues) == 0 || !slices.Equal(issues[len(issues)-1].Path, i.Path) {
			issues = append(issues, i)
		}
	}
	return issues, nil
}

// failingValue gives the place of the user's value that the failing line of the template names, or else that line.
func (c *checker) failingValue(v *verdict) (place finding.Place, given bool) {
	template, place := c.failingLine(v)
	scope := c.chart.scopeHolding(template)
	text := place.LineText()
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

func (c *checker) failingLine(v *verdict) (template string, place finding.Place) {
	if v.failure != nil {
		if v.failure.Template == "" {
			return "", finding.Place{File: c.Chart.String()}
		}
		return v.failure.Template, templateLine(c.chart.fileOf(v.failure.Template), v.failure.Line)
	}
	return v.broken.Template, placeInTemplate(c.chart.fileOf(v.broken.Template), v.broken.File, brokenAt(v.broken).Line)
}

func brokenAt(d *document) *manifest.SyntaxError {
	if syntax, ok := errors.AsType[*manifest.SyntaxError](d.syntaxError()); ok {
		return syntax
	}
	return &manifest.SyntaxError{Line: 1, Cause: d.syntaxError().Error()}
}

// failureAt words a failure, for the setting that causes it or for none.
func (c *checker) failureAt(v *verdict, place finding.Place, s *setting.Setting) issue {
	i := newIssue(RenderFailureRule(), finding.Error, place, "the chart does not render")
	if len(place.Path) > 0 {
		i.Message = fmt.Sprintf("the chart does not render with this %s", place.Path)
	}
	if len(v.refused) > 0 {
		i.Finding, i.Effect = invalidValuesRule().Finding(i.Finding), nothingInstalled
		i.Message = fmt.Sprintf("the chart's values.schema.json refuses %s: %s", pathOf(v.stack.Tree, v.refused[0].Keys), v.refused[0].Cause)
	} else {
		template, line := c.failingLine(v)
		i.Template = shortName(template)
		cause, quotes := c.causeOf(v)
		i.Message, i.Effect, i.Quotes = i.Message+": "+cause, nothingInstalled, quotes
		if line.File != place.File && line.LineText() != "" {
			i.Quotes = append(i.Quotes, finding.Quote{Lead: "\n" + line.Location() + " says:", Source: line.Source, First: line.Line, Last: line.Line})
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
	if len(place.Path) > 0 && v.broken != nil && v.broken.isKind("Secret") {
		i.Source = nil
	}
	return i
}

// causeOf gives Helm's cause, and the rendered lines around it.
func (c *checker) causeOf(v *verdict) (cause string, quotes []finding.Quote) {
	if v.failure != nil {
		cause, _, _ = strings.Cut(c.causeWithoutSecrets(v), "\n")
		return cause, nil
	}
	syntax := brokenAt(v.broken)
	cause = fmt.Sprintf("%s prints text that is not YAML: %s", shortName(v.broken.Template), syntax.Cause)
	if v.stack.HasSecretSource() {
		return cause, nil // Its values have no telling names, and the chart may have changed them.
	}
	const before = 3
	last := min(syntax.Line+1, v.broken.Line+len(v.broken.Lines())-1)
	return cause, []finding.Quote{{Lead: " It rendered:", Source: v.broken.File, First: max(syntax.Line-before, 1), Last: last}}
}

// causeWithoutSecrets gives the words of a failed template, which may quote a secret in any form. It renders again
// with other secrets, and keeps the words that stay. If the chart then fails otherwise, it keeps the chart's own.
func (c *checker) causeWithoutSecrets(v *verdict) string {
	values, disguised := v.stack.Values, false
	for _, path := range v.stack.SecretPaths() {
		if _, n := manifest.At(v.stack.Tree, path); manifest.TypeOf(n) != manifest.Bool && !c.chart.isDefault(path, n) {
			other := *n
			other.Value = secret.Disguise(n.Value)
			values, disguised = layer.Override(values, path, &other), true
		}
	}
	if !disguised {
		return v.failure.Cause
	}
	if r, err := c.renderWith(values, nil); err == nil && r.failure != nil && r.failure.Template == v.failure.Template && r.failure.Line == v.failure.Line {
		words := strings.Fields(r.failure.Cause)
		return secret.KeepShared(v.failure.Cause, func(word string) bool { return slices.Contains(words, word) })
	}
	return secret.KeepShared(v.stack.Secrets().All().Hide(v.failure.Cause), func(word string) bool {
		return slices.ContainsFunc(c.chart.scopes, func(scope render.Scope) bool { return c.chart.says(scope, word) })
	})
}
