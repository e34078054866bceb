package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func invalidValuesRule() finding.Rule {
	return finding.Rule{
		ID:          "invalid-values",
		Severity:    finding.Error,
		Summary:     "Helm refuses the values",
		Explanation: "The values are not valid YAML, or the chart's `values.schema.json` refuses one of them. With no chart it is a warning.",
		Faulty:      "nodeSelector:\n  pool: blue\n   disk: ssd\n",
		Repaired:    "nodeSelector:\n  pool: blue\n  disk: ssd\n",
	}
}

const nothingInstalled = "Helm stops before it installs anything."

func unparsable(renderer *rendered.Renderer, syntax *layer.SyntaxError) issue {
	severity := finding.Error
	if renderer.Chart == nil {
		severity = finding.Warning
	}
	i := newIssue(invalidValuesRule(), severity, syntax.Place, "not valid YAML: "+syntax.Cause)
	i.Effect = "Helm cannot load these values."
	if strings.Contains(syntax.LineText(), "{{") {
		i.Advice = "Helm evaluates no template in values. A chart may pass a string to tpl, so quote the expression or write a \"|\" block."
	}
	return i
}

func refusals(v *rendered.Result) ([]issue, error) {
	var issues []issue
	for _, violation := range v.Refused {
		path := rendered.PathOf(v.Stack.Tree, violation.Keys)
		if _, n := manifest.At(v.Stack.Tree, path); n == nil || len(path) == 0 {
			return nil, fmt.Errorf("values do not meet the schema of chart %s: at '/%s': %s", v.Chart, strings.Join(violation.Keys, "/"), violation.Cause)
		}
		place := origin.PlaceOf(v.Stack, path)
		i := newIssue(invalidValuesRule(), finding.Error, place, fmt.Sprintf("the chart's values.schema.json refuses %s: %s", path, violation.Cause))
		i.Effect, i.Secret = nothingInstalled, place.Secret || v.IsSecret(path)
		// The branches of an anyOf each refuse the same value.
		if len(issues) == 0 || !slices.Equal(issues[len(issues)-1].Path, i.Path) {
			issues = append(issues, i)
		}
	}
	return issues, nil
}

func unquotedTemplateRule() finding.Rule {
	return finding.Rule{
		ID:       "unquoted-template",
		Class:    finding.Unreadable,
		Severity: finding.Error,
		Summary:  "A {{ }} in the values is not quoted",
		Explanation: "Helm evaluates no template in a values file, and YAML reads bare braces as a mapping, so the file does not load. " +
			"If the chart passes the value to `tpl`, the fix quotes it. If not, and the release name is given, the fix writes out " +
			"what it stands for.",
		Faulty:   "nodeSelector:\n  team: {{ .Release.Name }}\n",
		Repaired: "nodeSelector:\n  team: \"{{ .Release.Name }}\"\n",
	}
}

// unquoted reports the {{ }} that keep Helm from loading the values. The render is that of the quoted values.
func unquoted(p *pass) []issue {
	claim := fix.QuoteExpressions(p.Result)
	p.fixes.Prove(claim)
	var issues []issue
	for _, place := range p.Stack.Unquoted {
		i := unquotedIssue(place, finding.Error)
		if p.ReachesOutput(place.Path) {
			i.Advice = finding.Sentences("This chart does not evaluate {{ }} here, so quotes are not enough: write out what it stands for.", evaluationHint(p.Renderer, claim))
		}
		i.claim = claim
		issues = append(issues, i)
	}
	return issues
}

func unquotedIssue(place finding.Place, severity finding.Severity) issue {
	i := newIssue(unquotedTemplateRule(), severity, place, fmt.Sprintf("the {{ }} in %s is not quoted, so YAML reads it as a mapping", place.Path.LastKey()))
	i.Effect = "Helm cannot load the values: it evaluates no template in them."
	i.Advice = "Put it in quotes, if the chart passes this value to tpl."
	return i
}
