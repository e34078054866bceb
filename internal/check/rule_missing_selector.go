package check

import (
	"fmt"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func missingSelectorRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "missing-selector",
		Severity: finding.Warning,
		Summary:  "A rule selects no pods or nodes, so it does nothing",
		Explanation: "A pod term or spread constraint without `labelSelector` matches no pod; it does not default to the " +
			"workload's own. A spread constraint counts nothing for `{}` either. A preferred node term needs an " +
			"expression. Spread constraints in custom resources stay silent, since some operators fill in the selector.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: kubernetes.io/hostname
`,
		Repaired: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
`,
	}, checkPod: checkSelectors}
}

func checkSelectors(p *pod, rule *Rule) {
	if p.partial {
		return
	}
	for _, term := range p.nodeTerms() {
		if !term.hard && len(term.MatchExpressions)+len(term.MatchFields) == 0 {
			p.report(rule, term.path, finding.Finding{
				Message: "this preferred node term has no matchExpressions",
				Effect:  "It matches no node, so it has no effect.",
				Advice:  "Say which nodes to prefer under preference.matchExpressions, or remove the term.",
			})
		}
	}
	for _, term := range p.podTerms() {
		switch {
		case len(term.MatchLabelKeys)+len(term.MismatchLabelKeys) > 0:
			// They fill an empty selector, and without any the server rejects them.
		case term.role == schema.PodAffinity && term.hard:
			// Its pods stay Pending, which unmeetable-affinity reports.
		case term.role == schema.Spread && !p.object.builtin:
		case term.LabelSelector == nil:
			p.report(rule, term.path, p.selectsNothing(term, "has no labelSelector"))
		case term.role == schema.Spread && len(term.requirements()) == 0:
			p.report(rule, term.path.Key("labelSelector"), p.selectsNothing(term, "has an empty labelSelector"))
		}
	}
}

func (p *pod) selectsNothing(term podTerm, why string) finding.Finding {
	f := finding.Finding{
		Message: "this " + term.name() + " " + why,
		Effect:  "It selects no pod, so it has no effect.",
		Advice:  "Add a labelSelector for the pods that it is about.",
	}
	if own := p.ownSelector(); own != "" && term.role != schema.PodAffinity {
		f.Advice = "For the workload's own pods, write " + own + "."
	}
	return f
}

func (t podTerm) name() string {
	if t.role == schema.Spread {
		return "spread constraint"
	}
	return t.role.Key() + " term"
}

// ownSelector writes the selector by which the workload finds its pods, or gives "".
func (p *pod) ownSelector() string {
	var pairs []string
	for _, label := range manifest.Entries(manifest.Get(p.object.root, "spec", "selector", "matchLabels")) {
		pairs = append(pairs, fmt.Sprintf("%s: %q", finding.Clip(label.Name), finding.Clip(manifest.Text(label.Value))))
	}
	if len(pairs) == 0 {
		return ""
	}
	return "labelSelector: {matchLabels: {" + strings.Join(pairs, ", ") + "}}"
}
