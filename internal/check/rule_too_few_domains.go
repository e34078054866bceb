package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

func tooFewDomainsRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "too-few-domains",
		Class:    finding.NoRoom,
		Severity: finding.Error,
		Summary:  "The node rules allow fewer domains than the replicas need",
		Explanation: "The node rules name the zones or nodes that the pods may use. A required anti-affinity to the workload's " +
			"own pods, or a hard spread with a larger `minDomains`, then bounds the replicas on every cluster.",
		Faulty:   exampleDeployment("replicas: 3", onePerZoneOf("a, b")),
		Repaired: exampleDeployment("replicas: 3", onePerZoneOf("a, b, c, d")),
	}, checkPod: reportLimit(schedule.TooFewDomains)}
}
