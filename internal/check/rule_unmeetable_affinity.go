package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

func unmeetableAffinityRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "unmeetable-affinity",
		Severity: finding.Error,
		Summary:  "No pod can meet a required pod affinity",
		Explanation: "One and the same pod has to match all the required affinity terms: two pods that meet one term each are " +
			"of no use. A term with no `labelSelector`, or with one that contradicts itself, matches no pod. It is a " +
			"warning in a custom resource, and where no replica would be left Pending.",
		Faulty: `affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: db}}
        topologyKey: topology.kubernetes.io/zone
      - labelSelector: {matchLabels: {app: cache}}
        topologyKey: topology.kubernetes.io/zone
`,
		Repaired: `affinity:
  podAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: db}}
        topologyKey: topology.kubernetes.io/zone
`,
	}, checkPod: reportLimit(schedule.UnmeetableAffinity)}
}
