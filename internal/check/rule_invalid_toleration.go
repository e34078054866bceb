package check

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidTolerationRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "invalid-toleration",
		Severity: finding.Error,
		Summary:  "A toleration's fields do not go together",
		Explanation: "An empty key needs `Exists`, `Exists` takes no value, and `tolerationSeconds` needs the effect `NoExecute`. " +
			"Keys and values have the form of labels. `Gt` and `Lt` need the feature gate " +
			"TaintTolerationComparisonOperators, which is off by default, so they are a warning.",
		Faulty: `tolerations:
  - key: reserved
    operator: Exists
    value: batch
`,
		Repaired: `tolerations:
  - key: reserved
    operator: Equal
    value: batch
`,
	}, checkPod: checkTolerations}
}

func checkTolerations(p *pod, rule *Rule) {
	for i, t := range p.spec.Tolerations {
		at := schema.Tolerations.Home().Index(i)
		if t.Key != "" {
			p.checkLabelKey(rule, at.Key("key"), t.Key)
		} else if t.Operator != corev1.TolerationOpExists {
			p.refuse(rule, at, nameOf(at)+" has no key, which only operator: Exists allows",
				"Name the taint's key, or write operator: Exists to tolerate every taint.")
		}
		if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
			p.refuse(rule, at.Key("tolerationSeconds"), "tolerationSeconds needs effect: NoExecute",
				"Only that effect evicts pods: write it, or remove tolerationSeconds.")
		}
		switch t.Operator {
		case corev1.TolerationOpExists:
			if t.Value != "" {
				p.refuse(rule, at.Key("value"), "operator Exists takes no value", "Remove the value, or write operator: Equal.")
			}
		case corev1.TolerationOpGt, corev1.TolerationOpLt:
			p.report(rule, at.Key("operator"), finding.Finding{
				Severity: finding.Warning,
				Message:  "operator " + string(t.Operator) + " needs the feature gate TaintTolerationComparisonOperators",
				Effect:   "The gate is off by default, and the API server then rejects the pods.",
				Advice:   "Write Equal or Exists, unless your cluster has the gate on.",
			})
		default:
			p.checkLabelValue(rule, at.Key("value"), t.Value, finding.Finding{})
		}
	}
}
