package server

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-affinity/helm-affinity/internal/check/example"
	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidWeightRule() pass.Rule {
	return pass.OnPod(checkWeights, finding.Rule{
		ID:          "invalid-weight",
		Severity:    finding.Error,
		Summary:     "A weight is not between 1 and 100",
		Explanation: "This holds in the preferred rules of node affinity, pod affinity and pod anti-affinity.",
		Faulty:      example.PreferredNodes(250, "{key: pool, operator: In, values: [batch]}"),
		Repaired:    example.PreferredNodes(100, "{key: pool, operator: In, values: [batch]}"),
	})
}

func checkWeights(p *pass.Pod) {
	check := func(role schema.Role, index int, weight int32) {
		if weight < 1 || weight > 100 {
			at := role.Home().Key(schema.PreferredKey).Index(index).Key("weight")
			refuse(p, at, "weight is "+written(p, at)+", but must be from 1 to 100",
				"Weights only count against each other: write 100 for the strongest preference, and remove one that should not count.")
		}
	}
	for i, term := range schedule.AffinityOf(&p.Spec).Node.PreferredDuringSchedulingIgnoredDuringExecution {
		check(schema.NodeAffinity, i, term.Weight)
	}
	for role, affinity := range p.PodAffinities {
		for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			check(role, i, term.Weight)
		}
	}
}

func operatorValuesRule() pass.Rule {
	return pass.OnPod(checkOperatorValues, finding.Rule{
		ID:       "operator-values",
		Severity: finding.Error,
		Summary:  "An expression's values do not suit its operator",
		Explanation: "`In` and `NotIn` need at least one value, `Exists` and `DoesNotExist` take none, and `Gt` and `Lt` take " +
			"exactly one.",
		Faulty:   example.NodeTerm("matchExpressions", "{key: pool, operator: Exists, values: [batch]}"),
		Repaired: example.NodeTerm("matchExpressions", "{key: pool, operator: In, values: [batch]}"),
	})
}

func checkOperatorValues(p *pass.Pod) {
	for _, r := range append(p.NodeRequirements(), p.SelectorRequirements()...) {
		var wanted, advice string
		switch count := len(r.Values); {
		case count == 0 && (r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpNotIn):
			wanted, advice = "needs at least one value", "List the values, or use Exists or DoesNotExist to test only for the label."
		case count > 0 && (r.Operator == corev1.NodeSelectorOpExists || r.Operator == corev1.NodeSelectorOpDoesNotExist):
			wanted, advice = "takes no values", "Remove values, or use In or NotIn to compare them."
		case count != 1 && (r.Operator == corev1.NodeSelectorOpGt || r.Operator == corev1.NodeSelectorOpLt):
			wanted, advice = "needs exactly one value", `Write one bound, such as values: ["8"]. A range takes two expressions.`
		default:
			continue
		}
		refuse(p, r.Path.Key("values"), fmt.Sprintf("operator %s %s, but values has %d", r.Operator, wanted, len(r.Values)), advice)
	}
}

func noNodeTermsRule() pass.Rule {
	return pass.OnPod(checkNodeTerms, finding.Rule{
		ID:          "no-node-terms",
		Severity:    finding.Error,
		Summary:     "Required node affinity has no terms",
		Explanation: "A template that loops over an empty list gives this. To allow every node, leave the required rule out.",
		Faulty: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms: []
`,
		Repaired: `affinity: {}
`,
	})
}

func checkNodeTerms(p *pass.Pod) {
	affinity := schedule.AffinityOf(&p.Spec).Node
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil && len(required.NodeSelectorTerms) == 0 {
		refuse(p, schema.NodeAffinity.Home().Key(schema.RequiredKey, "nodeSelectorTerms"),
			"nodeSelectorTerms is empty", "Add a term, or remove "+schema.RequiredKey+" to allow every node.")
	}
}

func invalidMatchFieldsRule() pass.Rule {
	return pass.OnPod(checkMatchFields, finding.Rule{
		ID:       "invalid-match-fields",
		Severity: finding.Error,
		Summary:  "matchFields tests something other than one node's name",
		Explanation: "The key must be `metadata.name`, the operator `In` or `NotIn`, and there must be exactly one value. Labels " +
			"belong in `matchExpressions`.",
		Faulty:   example.NodeTerm("matchFields", "{key: pool, operator: In, values: [batch]}"),
		Repaired: example.NodeTerm("matchExpressions", "{key: pool, operator: In, values: [batch]}"),
	})
}

func checkMatchFields(p *pass.Pod) {
	for _, term := range p.NodeTerms() {
		for i, field := range term.MatchFields {
			switch at := term.Path.Key("matchFields").Index(i); {
			case field.Key != metav1.ObjectNameField:
				refuse(p, at.Key("key"), fmt.Sprintf("matchFields can test only metadata.name, not %q", finding.Clip(field.Key)),
					"To test a label, write matchExpressions.")
			case field.Operator != corev1.NodeSelectorOpIn && field.Operator != corev1.NodeSelectorOpNotIn:
				refuse(p, at.Key("operator"), "matchFields cannot use the operator "+finding.Clip(string(field.Operator)), "Write In or NotIn.")
			case len(field.Values) != 1:
				refuse(p, at.Key("values"), fmt.Sprintf("matchFields needs exactly one value, but values has %d", len(field.Values)),
					"Write a term for each node, or test the label "+corev1.LabelHostname+" in matchExpressions.")
			case len(content.IsDNS1123Subdomain(field.Values[0])) > 0:
				p.RefuseText(at.Key("values").Index(0), field.Values[0], finding.Finding{
					Message: fmt.Sprintf("%q in matchFields is not a node name", finding.Clip(field.Values[0])),
					Advice:  `Write the name that "kubectl get nodes" shows: lower-case letters, digits, "-" and ".".`,
				})
			}
		}
	}
}
