package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

func unparsablePreferenceRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "unparsable-preference",
		Severity: finding.Warning,
		Summary:  "The scheduler cannot parse a preferred node term",
		Explanation: "The API server stores a preferred term whose `Gt` or `Lt` bound is not an integer, or whose value is not " +
			"a label value. The scheduler then fails whenever it has to rank nodes, so a mere preference leaves the " +
			"pods Pending.",
		Faulty: `affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        preference:
          matchExpressions:
            - {key: example.com/memory-gib, operator: Gt, values: ["16Gi"]}
`,
		Repaired: `affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 50
        preference:
          matchExpressions:
            - {key: example.com/memory-gib, operator: Gt, values: ["16"]}
`,
	}, checkPod: func(p *pod, rule *Rule) {
		for _, proof := range p.proofs(schedule.UnparsablePreference) {
			p.report(rule, proof.Field.Path(), finding.Finding{
				Message: proof.Message,
				Effect:  "The pods stay Pending with a SchedulerError, unless exactly one node fits them.",
				Advice:  proof.Advice,
			})
		}
	}}
}
