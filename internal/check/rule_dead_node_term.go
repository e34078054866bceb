package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

func deadNodeTermRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "dead-node-term",
		Severity: finding.Warning,
		Summary:  "One of several node terms can match no node",
		Explanation: "Node terms are alternatives, so the pods still land where another term allows. An empty term does not " +
			"mean any node: it matches none.",
		Faulty: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]
        - {}
`,
		Repaired: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]
`,
	}, checkPod: func(p *pod, rule *Rule) {
		for _, proof := range p.proofs(schedule.DeadNodeTerm) {
			p.report(rule, proof.Field.Path(), finding.Finding{
				Message: proof.Message,
				Effect:  "The pods land only where another term allows.",
				Advice:  proof.Advice,
			})
		}
	}}
}
