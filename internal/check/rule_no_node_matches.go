package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

func noNodeMatchesRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "no-node-matches",
		Class:    finding.NoRoom,
		Severity: finding.Error,
		Summary:  "The node rules can match no node",
		Explanation: "The expressions of a term all have to hold, together with `nodeSelector`. When every term is empty, has a " +
			"`Gt` or `Lt` bound that is not an integer, or contradicts itself, no node can match. The same goes for a " +
			"hard spread or a required pod affinity on a key that no allowed node can have. It is a warning in a " +
			"custom resource, and where no replica would be left Pending.",
		Faulty: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: topology.kubernetes.io/zone, operator: In, values: [a]}
            - {key: topology.kubernetes.io/zone, operator: In, values: [b]}
`,
		Repaired: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: topology.kubernetes.io/zone, operator: In, values: [a, b]}
`,
	}, checkPod: reportLimit(schedule.NoNode)}
}
