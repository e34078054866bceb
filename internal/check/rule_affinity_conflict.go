package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

func affinityConflictRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "affinity-conflict",
		Severity: finding.Error,
		Summary:  "Required affinity and anti-affinity cancel each other",
		Explanation: "The anti-affinity matches every pod that the affinity could join, on the same topology key. Only a first " +
			"replica that matches its own affinity can be placed. It is a warning in a custom resource, and where no " +
			"replica would be left Pending.",
		Faulty:   exampleDeployment("replicas: 3", ownZone+apartBy("topology.kubernetes.io/zone")),
		Repaired: exampleDeployment("replicas: 3", ownZone+apartBy("kubernetes.io/hostname")),
	}, checkPod: reportLimit(schedule.AffinityConflict)}
}
