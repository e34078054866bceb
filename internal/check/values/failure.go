package values

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/secret"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// RenderFailureRule is also reported for a chart in a folder that cannot be checked.
func RenderFailureRule() finding.Rule {
	return finding.Rule{
		ID:       "render-failure",
		Severity: finding.Error,
		Summary:  "The chart does not render with these values",
		Explanation: "A template fails, or prints text that is not YAML, so no post-renderer ever runs. The finding stands at the value " +
			"without which the render works, or else at the template. In the example, the chart passes `tolerations` to `tpl`, " +
			"which takes only a string.",
		Faulty:   "tolerations:\n  - key: dedicated\n    operator: Exists\n",
		Repaired: "tolerations: |\n  - key: dedicated\n    operator: Exists\n",
	}
}

// explainFailure reports why Helm would give no manifests. A chart that gives up on purpose is an error, not a finding.
func explainFailure(p *pass) ([]issue, error) {
	failing := failingSettings(p.Result)
	if len(failing) == 0 {
		return explainRest(p.Result)
	}
	var settings []setting.Setting
	for _, s := range failing {
		settings = append(settings, s.Setting)
	}
	claim := fix.MendFailure(p.Result, settings)
	var issues []issue
	for _, s := range failing {
		i := failureAt(s.Result, origin.PlaceOf(p.Stack, s.Path), &s.Setting)
		i.claim = claim
		issues = append(issues, i)
	}
	return issues, nil
}

// failingSetting is a setting, with the failure that it causes.
type failingSetting struct {
	setting.Setting
	Result *rendered.Result
}

// failingSettings takes the user's settings out, and if the render then works, puts them back one at a time.
func failingSettings(v *rendered.Result) (failing []failingSetting) {
	given := slices.DeleteFunc(slices.Clone(v.Settings), func(s setting.Setting) bool {
		return manifest.TypeOf(s.Node) == manifest.Null || v.Usage.IsDefault(s.Path, s.Node) || slices.ContainsFunc(s.Path, manifest.Step.IsIndex)
	})
	without := func(settings []setting.Setting) *rendered.Result {
		paths := make([]manifest.Path, len(settings))
		for i, s := range settings {
			paths[i] = s.Path
		}
		after, _ := v.Check(v.Stack.Without(paths))
		return after
	}
	if len(given) == 0 {
		return nil
	}
	if bare := without(given); bare == nil || bare.Failed() {
		return nil
	}
	for n, s := range given {
		alone := v
		if len(given) > 1 {
			alone = without(slices.Delete(slices.Clone(given), n, n+1))
		}
		if alone != nil && alone.Failed() && (s.Shape != nil || !v.IsUnknown(s.Node)) {
			failing = append(failing, failingSetting{s, alone})
		}
	}
	return failing
}

// explainRest reports a failure that no scheduling value causes.
func explainRest(v *rendered.Result) ([]issue, error) {
	if len(v.Refused) > 0 {
		return refusals(v)
	}
	if v.Failure != nil && v.Failure.Deliberate {
		failure := *v.Failure
		failure.Cause = causeWithoutSecrets(v)
		if dropped := laterDocuments(v); len(dropped) > 0 {
			return nil, fmt.Errorf("render chart %s: %w (%s: %s)", v.Chart, &failure, dropped[0].Location(), dropped[0].Message)
		}
		return nil, fmt.Errorf("render chart %s: %w", v.Chart, &failure)
	}
	place, given := failingValue(v)
	i := failureAt(v, place, nil)
	if _, n := manifest.At(v.Stack.Tree, place.Path); given && v.IsUnknown(n) || !given && v.Unknowns && setting.IsUnknown(string(manifest.JSON(v.Stack.Tree))) {
		i.Severity = finding.Note
		i.Effect = "The values hold variables that only the cluster can fill in, which may be the cause. The release was not checked."
	}
	return []issue{i}, nil
}

// failingValue gives the place of the user's value that the failing line of the template names, or else that line.
func failingValue(v *rendered.Result) (place finding.Place, given bool) {
	template, place := failingLine(v)
	scope := v.Usage.ScopeHolding(template)
	for _, read := range v.Flow().ReadsAt(flow.Place{Template: template, Line: place.Line}) {
		path := read.Path
		// A scalar on the way is what keeps the template from the rest of the path.
		for at := path; len(at) > len(scope.Keys); at = at.Parent() {
			if _, n := manifest.At(v.Stack.Tree, at); n != nil && (len(at) == len(path) || manifest.TypeOf(n) != manifest.Mapping) {
				return origin.PlaceOf(v.Stack, at), true
			}
		}
	}
	return place, false
}

func failingLine(v *rendered.Result) (template string, place finding.Place) {
	if v.Failure != nil {
		if v.Failure.Template == "" {
			return "", finding.Place{File: v.Chart.String()}
		}
		return v.Failure.Template, usage.TemplateLine(v.Usage.FileOf(v.Failure.Template), v.Failure.Line)
	}
	return v.Broken.Template, origin.PlaceInTemplate(v.Usage.FileOf(v.Broken.Template), v.Broken.File, brokenAt(v.Broken).Line)
}

func brokenAt(d *rendered.Document) *manifest.SyntaxError {
	if syntax, ok := errors.AsType[*manifest.SyntaxError](d.SyntaxError()); ok {
		return syntax
	}
	return &manifest.SyntaxError{Line: 1, Cause: d.SyntaxError().Error()}
}

// failureAt words a failure, for the setting that causes it or for none.
func failureAt(v *rendered.Result, place finding.Place, s *setting.Setting) issue {
	i := newIssue(RenderFailureRule(), finding.Error, place, "the chart does not render")
	if len(place.Path) > 0 {
		i.Message = fmt.Sprintf("the chart does not render with this %s", place.Path)
	}
	if len(v.Refused) > 0 {
		i.Finding, i.Effect = invalidValuesRule().Finding(i.Finding), nothingInstalled
		i.Message = fmt.Sprintf("the chart's values.schema.json refuses %s: %s", rendered.PathOf(v.Stack.Tree, v.Refused[0].Keys), v.Refused[0].Cause)
	} else {
		template, line := failingLine(v)
		i.Template = usage.ShortName(template)
		cause, quotes := causeOf(v)
		i.Message, i.Effect, i.Quotes = i.Message+": "+cause, nothingInstalled, quotes
		if line.File != place.File && line.LineText() != "" {
			i.Quotes = append(i.Quotes, finding.Quote{Lead: "\n" + line.Location() + " says:", Source: line.Source, First: line.Line, Last: line.Line})
		}
	}
	if v.Failure != nil && v.Failure.Helm4Function != "" {
		i.Advice = "Only Helm 4 has this function. If Helm 4 installs this release, say so with --helm-version 4."
	}
	if s != nil && !s.IsText() {
		switch {
		case v.Usage.IsPreset(s.Path):
			i.Message = fmt.Sprintf("%s takes a word such as hard or soft, not %s", s.Path, manifest.TypeOf(s.Node))
		case v.Failure != nil && strings.Contains(v.Failure.Cause, "expected string"):
			i.Message = fmt.Sprintf("%s is %s, but this chart takes only a string there, as tpl does", s.Path, manifest.TypeOf(s.Node))
		}
	}
	if len(place.Path) > 0 && v.Broken != nil && v.Broken.IsKind("Secret") {
		i.Source = nil
	}
	return i
}

// causeOf gives Helm's cause, and the rendered lines around it.
func causeOf(v *rendered.Result) (cause string, quotes []finding.Quote) {
	if v.Failure != nil {
		cause, _, _ = strings.Cut(causeWithoutSecrets(v), "\n")
		return cause, nil
	}
	syntax := brokenAt(v.Broken)
	cause = fmt.Sprintf("%s prints text that is not YAML: %s", usage.ShortName(v.Broken.Template), syntax.Cause)
	if v.Stack.HasSecretSource() {
		return cause, nil // Its values have no telling names, and the chart may have changed them.
	}
	const before = 3
	last := min(syntax.Line+1, v.Broken.Line+len(v.Broken.Lines())-1)
	quote := finding.Quote{Lead: " It rendered:", Source: v.Broken.File, First: max(syntax.Line-before, 1), Last: last}
	if other, disguised := renderDisguised(v); disguised {
		var same []string
		if d := other.Document(v.Broken.ID()); d != nil {
			same = d.Lines()
		}
		for line := quote.First; line <= quote.Last; line++ {
			if !slices.Contains(same, v.Broken.File.Line(line)) {
				quote.Secret = append(quote.Secret, line)
			}
		}
	}
	return cause, []finding.Quote{quote}
}

// renderDisguised renders with other secrets of the same form. What then differs was made of a secret, however the
// chart has cut or encoded it. It reports false, and renders nothing, if the user gave none.
func renderDisguised(v *rendered.Result) (_ *rendered.Output, disguised bool) {
	values := v.Stack.Values
	for _, path := range v.Stack.SecretPaths() {
		if _, n := manifest.At(v.Stack.Tree, path); manifest.TypeOf(n) != manifest.Bool && !v.Usage.IsDefault(path, n) {
			other := *n
			other.Value = secret.Disguise(n.Value)
			values, disguised = layer.Override(values, path, &other), true
		}
	}
	if !disguised {
		return nil, false
	}
	output, _ := v.Render(values) // With no output, nothing is known to be the same.
	return cmp.Or(output, &rendered.Output{}), true
}

// causeWithoutSecrets keeps those words of a failed template that other secrets give too.
// If the chart then fails otherwise or not at all, it keeps those that stand in its templates.
func causeWithoutSecrets(v *rendered.Result) string {
	other, disguised := renderDisguised(v)
	if !disguised {
		return v.Failure.Cause
	}
	if again := other.Failure; again != nil && again.Template == v.Failure.Template && again.Line == v.Failure.Line {
		words := strings.Fields(again.Cause)
		return secret.KeepShared(v.Stack.Secrets().Private().WithoutWords().Hide(v.Failure.Cause), func(word string) bool { return slices.Contains(words, word) })
	}
	return secret.KeepShared(v.Stack.Secrets().All().Hide(v.Failure.Cause), func(word string) bool {
		for _, template := range v.Usage.Files {
			if bytes.Contains(template.Data, []byte(word)) {
				return true
			}
		}
		return false
	})
}
