package check

import (
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func ignoredLabelKeysRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "ignored-label-keys",
		Severity: finding.Warning,
		Summary:  "matchLabelKeys or mismatchLabelKeys has no effect",
		Explanation: "A key that the pod does not carry is skipped. A Deployment marks each revision with `pod-template-hash`; a " +
			"StatefulSet or DaemonSet with `controller-revision-hash`. Kubernetes 1.29 and 1.30 drop both lists from " +
			"affinity terms unless the feature gate MatchLabelKeysInPodAffinity is on.",
		Faulty: `topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
    matchLabelKeys: [controller-revision-hash]
`,
		Repaired: `topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
    matchLabelKeys: [pod-template-hash]
`,
	}, checkPod: checkIgnoredLabelKeys}
}

func checkIgnoredLabelKeys(p *pod, rule *Rule) {
	for _, term := range p.podTerms() {
		p.checkKeysCount(rule, term, "matchLabelKeys", term.MatchLabelKeys)
		p.checkKeysCount(rule, term, "mismatchLabelKeys", term.MismatchLabelKeys)
	}
}

func (p *pod) checkKeysCount(rule *Rule, term podTerm, name string, keys []string) {
	// The oldest schema lacks the field altogether, which unknown-key reports.
	if version := p.object.version; len(keys) > 0 && term.role != schema.Spread && version > schema.Oldest && version < termLabelKeysOn {
		p.report(rule, term.path.Key(name), finding.Finding{
			Message: fmt.Sprintf("%s needs the feature gate MatchLabelKeysInPodAffinity in Kubernetes %s", name, version),
			Effect:  "The gate is off by default, and the API server then drops the list in silence.",
			Advice:  fmt.Sprintf("Do without it until Kubernetes %s, unless your cluster has the gate on.", termLabelKeysOn),
		})
		return
	}
	own, foreign := revisionLabels(p.object.id.Kind)
	i := slices.Index(keys, foreign)
	if _, has := p.labels[foreign]; i < 0 || has || !p.object.builtin || own == "" || slices.Contains(keys, own) {
		return
	}
	p.report(rule, term.path.Key(name).Index(i), finding.Finding{
		Message: fmt.Sprintf("%s lists %s, which the pods of a %s do not have", name, foreign, p.object.id.Kind),
		Effect:  "The key is skipped, so the rule does not tell one revision from the next.",
		Advice:  "Write " + own + ".",
	})
}

// revisionLabels gives the label by which a kind tells its revisions apart, and the one that other kinds use.
func revisionLabels(kind string) (own, foreign string) {
	const ofDeployment, ofOthers = "pod-template-hash", "controller-revision-hash"
	switch kind {
	case "Deployment":
		return ofDeployment, ofOthers
	case "StatefulSet", "DaemonSet":
		return ofOthers, ofDeployment
	default:
		return "", ""
	}
}
