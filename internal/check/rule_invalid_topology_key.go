package check

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidTopologyKeyRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "invalid-topology-key",
		Severity: finding.Error,
		Summary:  "A topologyKey is empty or not a label key",
		Explanation: "There is no default. The API server checks the form of the key in pod affinity and anti-affinity; in a " +
			"spread constraint it only refuses an empty one.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: ""
`,
		Repaired: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
`,
	}, checkPod: checkTopologyKeys}
}

func checkTopologyKeys(p *pod, rule *Rule) {
	for _, term := range p.podTerms() {
		switch at := term.path.Key("topologyKey"); {
		case term.TopologyKey == "":
			p.refuse(rule, at, "topologyKey is empty",
				"Name the node label that sets domains apart, such as "+corev1.LabelHostname+" or "+corev1.LabelTopologyZone+".")
		case term.role != schema.Spread:
			p.checkLabelKey(rule, at, term.TopologyKey)
		}
	}
}
