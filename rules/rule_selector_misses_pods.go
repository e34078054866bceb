package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func selectorMissesPodsRule() Rule {
	return Rule{
		ID:       "selector-misses-pods",
		Severity: Warning,
		Summary:  "A selector evidently means the workload's own pods, and misses them",
		Explanation: "It is reported in anti-affinity and spread, when the selector names the workload and every test that the " +
			"pods fail is a near miss: one of their label values under another key, another spelling of the value, or no " +
			"value. A selector that could be aimed at another workload stays silent.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {component: web}}
        topologyKey: kubernetes.io/hostname
`,
		Repaired: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
`,
		checkPod: checkOwnSelectors,
	}
}

func checkOwnSelectors(p *pod, rule *Rule) {
	// An operator adds labels that its resource does not show.
	if !p.whole || p.partial || !p.object.builtin {
		return
	}
	for _, term := range p.podTerms() {
		if term.role == schema.PodAffinity || len(term.Namespaces) > 0 || term.NamespaceSelector != nil {
			continue
		}
		own := identity{name: p.object.id.Name, labels: p.workload().PodLabels()}
		miss, found := own.nearMiss(term.requirements())
		if !found {
			continue
		}
		f := Finding{
			Message: "labelSelector misses the workload's own pods: " + own.contrast(&miss),
			Effect:  "This " + term.name() + " does not keep the replicas apart.",
			Advice:  "Select labels that the pod template has.",
		}
		if selector := p.ownSelector(); selector != "" {
			f.Advice = "Write " + selector + "."
		}
		p.report(rule, miss.path, f)
	}
}

// identity is what a workload and its pods are called.
type identity struct {
	name   string
	labels labels.Set
}

// nearMiss gives the first requirement that the pods fail, if the selector as a whole is evidently about them.
func (own identity) nearMiss(requirements []requirement) (miss requirement, found bool) {
	namesWorkload := false
	for _, r := range requirements {
		if !r.isEntry() && r.operator != corev1.NodeSelectorOpIn || len(r.values) == 0 {
			if r.operator != corev1.NodeSelectorOpExists {
				return miss, false // Leaving some pods out is deliberate.
			}
			continue
		}
		value, has := own.labels[r.key]
		if has && slices.Contains(r.values, value) {
			namesWorkload = namesWorkload || own.isName(value)
			continue
		}
		if len(r.values) > 1 || !own.isSlip(r.key, r.values[0]) {
			return miss, false
		}
		namesWorkload = namesWorkload || own.isName(r.values[0]) || has && own.isName(value)
		if !found {
			miss, found = r, true
		}
	}
	return miss, found && namesWorkload
}

// isSlip reports whether a label that the pods do not have is one of theirs, miswritten.
func (own identity) isSlip(key, wanted string) bool {
	value, has := own.labels[key]
	if !has {
		return wanted == own.name || slices.Contains(slices.Collect(maps.Values(own.labels)), wanted)
	}
	release := cmp.Or(own.labels["app.kubernetes.io/instance"], own.labels["release"])
	return wanted == "" || wanted == own.name || folded(wanted) == folded(value) ||
		release != "" && (wanted == release+"-"+value || value == release+"-"+wanted)
}

func (own identity) isName(value string) bool {
	return value != "" && (value == own.name || slices.ContainsFunc(
		[]string{"app", "name", "k8s-app", "component", "app.kubernetes.io/name", "app.kubernetes.io/component"},
		func(key string) bool { return own.labels[key] == value }))
}

func (own identity) contrast(r *requirement) string {
	if value, has := own.labels[r.key]; has {
		return fmt.Sprintf("their label %s is %q, not %q", clip(r.key), clip(value), clip(r.values[0]))
	}
	return "they have no label " + clip(r.key)
}

// folded drops the differences of letter case and punctuation.
func folded(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == '.' {
			return -1
		}
		return r
	}, strings.ToLower(text))
}
