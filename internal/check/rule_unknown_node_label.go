package check

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

func unknownNodeLabelRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "unknown-node-label",
		Severity: finding.Warning,
		Summary:  "A node label is a near miss of one that Kubernetes sets",
		Explanation: "The key is a slip away from a well-known label or has its name under the wrong Kubernetes domain, or the " +
			"value is not how nodes spell their system or architecture. Your own labels, such as `rack` or " +
			"`example.com/zone`, stay silent.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: topology.kubernetes.io/hostname
`,
		Repaired: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
`,
	}, checkPod: checkNodeLabels}
}

func checkNodeLabels(p *pod, rule *Rule) {
	for _, use := range p.nodeLabelUses() {
		if meant := meantLabel(use.key); meant != "" {
			p.report(rule, use.path, finding.Finding{
				Message: fmt.Sprintf("%s uses %s, a label that Kubernetes does not set", holderOf(use.path, use.key), use.key),
				Effect:  "Unless you label nodes so yourself, " + use.outcome() + ".",
				Advice:  "Write " + meant + ".",
			})
		}
	}
	for _, r := range p.nodeRequirements() {
		for i, value := range r.values {
			if meant := meantValue(r.key, value); meant != value && !slices.Contains(r.values, meant) {
				p.report(rule, r.valuePath(i), finding.Finding{
					Message: fmt.Sprintf("no node has %s: %s", r.key, value),
					Effect:  "Labels are compared exactly, so this value matches no node.",
					Advice:  "Write " + meant + ".",
				})
			}
		}
	}
	for _, term := range p.podTerms() {
		// Elsewhere such a key is rejected, or leaves the pods Pending, and other rules say so.
		if key := term.TopologyKey; term.role == schema.Spread && !term.hard && key != "" && len(content.IsLabelKey(key)) > 0 {
			p.refuseText(rule, term.path.Key("topologyKey"), key, finding.Finding{
				Message: fmt.Sprintf("%q in topologyKey is not a label key", finding.Clip(key)),
				Effect:  "The API server accepts it, but no node can have that label, so the constraint has no effect.",
				Advice:  "Write a node label, such as " + corev1.LabelTopologyZone + ".",
			})
		}
	}
}

// meantLabel gives the well-known label that a valid key narrowly misses, or "".
func meantLabel(key string) string {
	wellKnown := []string{
		corev1.LabelHostname, corev1.LabelTopologyZone, corev1.LabelTopologyRegion,
		corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelInstanceTypeStable,
	}
	if slices.Contains(wellKnown, key) || successorLabel(key) != "" || len(content.IsLabelKey(key)) > 0 {
		return ""
	}
	domain, name, _ := strings.Cut(strings.ToLower(key), "/")
	switch name {
	case "architecture":
		name = "arch"
	case "availability-zone":
		name = "zone"
	}
	for _, known := range wellKnown {
		knownDomain, knownName, _ := strings.Cut(known, "/")
		_, nearDomain := suggest.Slips(domain, knownDomain, 3)
		// A short name allows fewer slips: "az" is two from "os".
		_, nearName := suggest.Slips(name, knownName, min(len(knownName)/3, 2))
		isCutShort := len(name) > 3 && strings.HasPrefix(knownName, name)
		if (nearDomain || isKubernetesDomain(domain)) && (nearName || isCutShort) || strings.Replace(known, "/", ".", 1) == key {
			return known
		}
	}
	return ""
}

func isKubernetesDomain(domain string) bool {
	head, found := strings.CutSuffix(strings.Replace(domain, "k8s.io", "kubernetes.io", 1), "kubernetes.io")
	return found && slices.Contains([]string{"", "topology.", "node.", "beta.", "topology.beta.", "failure-domain.", "failure-domain.beta."}, head)
}

// meantValue gives a value as the kubelet spells it, which is in Go's names for systems and architectures.
func meantValue(key, value string) string {
	if key != corev1.LabelOSStable && key != corev1.LabelArchStable {
		return value
	}
	switch lower := strings.ToLower(value); lower {
	case "x86_64", "x86-64", "x64":
		return "amd64"
	case "aarch64":
		return "arm64"
	case "linux", "windows", "amd64", "arm64":
		return lower
	default:
		return value
	}
}
