package check

// onePerHost is what the examples of faults of shape are repaired to.
const onePerHost = `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            app: web
        topologyKey: kubernetes.io/hostname
`

// The examples of rules that count replicas need a whole Deployment. These are their parts.

func exampleDeployment(fields, affinity string) string {
	return `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  ` + fields + `
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web}]
      affinity:` + affinity + "\n"
}

const ownZone = `
        podAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: web}}
              topologyKey: topology.kubernetes.io/zone`

func apartBy(key string) string {
	return `
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - labelSelector: {matchLabels: {app: web}}
              topologyKey: ` + key
}

func onePerZoneOf(zones string) string {
	return `
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [` + zones + `]}]` +
		apartBy("topology.kubernetes.io/zone")
}
