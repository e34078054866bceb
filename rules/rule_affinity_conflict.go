package rules

import "github.com/helm-affinity/helm-affinity/internal/schedule"

func affinityConflictRule() Rule {
	return Rule{
		ID:       "affinity-conflict",
		Severity: Error,
		Summary:  "Required affinity and anti-affinity cancel each other",
		Explanation: "The anti-affinity matches every pod that the affinity could join, on the same topology key. Only a first " +
			"replica that matches its own affinity can be placed. It is a warning in a custom resource, and where no " +
			"replica would be left Pending.",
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
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: web}}
              topologyKey: topology.kubernetes.io/zone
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
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: web}}
              topologyKey: topology.kubernetes.io/zone
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: web}}
              topologyKey: kubernetes.io/hostname
`,
		checkPod: reportLimit(schedule.AffinityConflict),
	}
}
