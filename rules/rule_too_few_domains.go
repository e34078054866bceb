package rules

import "github.com/helm-affinity/helm-affinity/internal/schedule"

func tooFewDomainsRule() Rule {
	return Rule{
		ID:       "too-few-domains",
		Severity: Error,
		Summary:  "The node rules allow fewer domains than the replicas need",
		Explanation: "The node rules name the zones or nodes that the pods may use. A required anti-affinity to the workload's " +
			"own pods, or a hard spread with a larger `minDomains`, then bounds the replicas on every cluster.",
		Faulty: `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a, b]}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: web}}
              topologyKey: topology.kubernetes.io/zone
`,
		Repaired: `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a, b, c, d]}]
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: web}}
              topologyKey: topology.kubernetes.io/zone
`,
		checkPod: reportLimit(schedule.TooFewDomains),
	}
}
