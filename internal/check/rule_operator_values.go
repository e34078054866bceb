package check

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func operatorValuesRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "operator-values",
		Severity: finding.Error,
		Summary:  "An expression's values do not suit its operator",
		Explanation: "`In` and `NotIn` need at least one value, `Exists` and `DoesNotExist` take none, and `Gt` and `Lt` take " +
			"exactly one.",
		Faulty: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: pool, operator: Exists, values: [batch]}
`,
		Repaired: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: pool, operator: In, values: [batch]}
`,
	}, checkPod: checkOperatorValues}
}

func checkOperatorValues(p *pod, rule *Rule) {
	for _, r := range append(p.nodeRequirements(), p.selectorRequirements()...) {
		var wanted, advice string
		switch count := len(r.values); {
		case count == 0 && (r.operator == corev1.NodeSelectorOpIn || r.operator == corev1.NodeSelectorOpNotIn):
			wanted, advice = "needs at least one value", "List the values, or use Exists or DoesNotExist to test only for the label."
		case count > 0 && (r.operator == corev1.NodeSelectorOpExists || r.operator == corev1.NodeSelectorOpDoesNotExist):
			wanted, advice = "takes no values", "Remove values, or use In or NotIn to compare them."
		case count != 1 && (r.operator == corev1.NodeSelectorOpGt || r.operator == corev1.NodeSelectorOpLt):
			wanted, advice = "needs exactly one value", `Write one bound, such as values: ["8"]. A range takes two expressions.`
		default:
			continue
		}
		p.refuse(rule, r.path.Key("values"), fmt.Sprintf("operator %s %s, but values has %d", r.operator, wanted, len(r.values)), advice)
	}
}
