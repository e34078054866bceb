package check

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func deprecatedNodeLabelRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "deprecated-node-label",
		Severity: finding.Warning,
		Summary:  "A rule uses a deprecated node label",
		Explanation: "The scheduler does not treat the old and the new name as one, and newer nodes may have only the new. A pod " +
			"that names the successor too stays silent.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: failure-domain.beta.kubernetes.io/zone
`,
		Repaired: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: topology.kubernetes.io/zone
`,
	}, checkPod: checkDeprecatedLabels}
}

func checkDeprecatedLabels(p *pod, rule *Rule) {
	uses := p.nodeLabelUses()
	for _, use := range uses {
		successor := successorLabel(use.key)
		if successor == "" || slices.ContainsFunc(uses, func(other nodeLabelUse) bool { return other.key == successor }) {
			continue
		}
		p.report(rule, use.path, finding.Finding{
			Message: fmt.Sprintf("%s uses the deprecated node label %s", holderOf(use.path, use.key), use.key),
			Effect:  "Where no node has it, " + use.outcome() + ".",
			Advice:  "Write " + successor + ".",
		})
	}
}

func successorLabel(key string) string {
	switch key {
	case "beta.kubernetes.io/arch":
		return corev1.LabelArchStable
	case "beta.kubernetes.io/os":
		return corev1.LabelOSStable
	case corev1.LabelInstanceType:
		return corev1.LabelInstanceTypeStable
	case corev1.LabelFailureDomainBetaZone:
		return corev1.LabelTopologyZone
	case corev1.LabelFailureDomainBetaRegion:
		return corev1.LabelTopologyRegion
	case "node-role.kubernetes.io/master":
		return "node-role.kubernetes.io/control-plane"
	default:
		return ""
	}
}

// nodeLabelUse is a place where a pod names a node label.
type nodeLabelUse struct {
	path manifest.Path
	key  string
	// needed is set where a node without the label is ruled out.
	needed bool
}

func (use nodeLabelUse) outcome() string {
	if use.needed {
		return "this rule accepts no node"
	}
	return "this rule has no effect"
}

func (p *pod) nodeLabelUses() []nodeLabelUse {
	var uses []nodeLabelUse
	for _, r := range p.nodeRequirements() {
		negative := r.operator == corev1.NodeSelectorOpNotIn || r.operator == corev1.NodeSelectorOpDoesNotExist
		uses = append(uses, nodeLabelUse{r.keyPath(), r.key, r.hard && !negative})
	}
	for _, term := range p.podTerms() {
		uses = append(uses, nodeLabelUse{term.path.Key("topologyKey"), term.TopologyKey, term.hard && term.role != schema.PodAntiAffinity})
	}
	return uses
}
