package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func noNodeTermsRule() Rule {
	return Rule{Rule: finding.Rule{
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
	}, checkPod: checkNodeTerms}
}

func checkNodeTerms(p *pod, rule *Rule) {
	affinity := p.nodeAffinity()
	if affinity == nil {
		return
	}
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil && len(required.NodeSelectorTerms) == 0 {
		p.refuse(rule, schema.NodeAffinity.Home().Key(schema.RequiredKey, "nodeSelectorTerms"),
			"nodeSelectorTerms is empty", "Add a term, or remove "+schema.RequiredKey+" to allow every node.")
	}
}
