package values

// This file finds the user's rules about nodes, and the pods that have each.

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/steer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// nodeRule is a nodeSelector, a required node affinity or tolerations that the user gave.
type nodeRule struct {
	// Setting has only the part that chooses nodes as its Shape.
	setting.Setting
	spec *corev1.PodSpec
	// pods have that content, from this key or another.
	pods []*ruledPod
}

// ruledPod is a pod with what it is told about nodes.
type ruledPod struct {
	*steer.Pod
	spec  *corev1.PodSpec
	rules []*nodeRule
}

// nodeRulesOf gives the rules that reach some pod, and then all pods but those of tests.
func nodeRulesOf(v *rendered.Result) (rules []*nodeRule, pods []*ruledPod) {
	podsIn := sync.OnceValue(func() map[*rendered.Document][]*ruledPod {
		byDocument := map[*rendered.Document][]*ruledPod{}
		for _, p := range slices.DeleteFunc(steer.PodsOf(v.Output), (*steer.Pod).IsTest) {
			pod := &ruledPod{Pod: p, spec: p.Spec()}
			pods, byDocument[p.Document] = append(pods, pod), append(byDocument[p.Document], pod)
		}
		return byDocument
	})
	for _, s := range v.Settings {
		r := &nodeRule{Setting: partThatChoosesNodes(s)}
		if r.Shape == nil || r.IsEmpty() || v.Usage.IsDefault(s.Path, s.Node) || !isTaken(v, s) {
			continue
		}
		for _, b := range v.Holding(r.Setting) {
			for _, pod := range podsIn()[b.Document] {
				if pod.Block(r.Role) == b.Node {
					r.pods, pod.rules = append(r.pods, pod), append(pod.rules, r)
				}
			}
		}
		if r.spec = steer.SpecWith(r.Role, r.Shape); len(r.pods) > 0 {
			rules = append(rules, r)
		}
	}
	return rules, pods
}

// partThatChoosesNodes gives a setting with no Shape if it has no such part.
func partThatChoosesNodes(s setting.Setting) setting.Setting {
	if s.Role == schema.Affinity {
		s.Role, s.Shape = schema.NodeAffinity, manifest.Get(s.Shape, schema.NodeAffinity.Key())
	}
	switch {
	case !s.IsNative():
		s.Shape = nil
	case s.Role == schema.NodeAffinity:
		s.Shape = manifest.Without(s.Shape, manifest.Keys(schema.PreferredKey))
	case s.Role == schema.Tolerations:
		// Kubernetes' own taints tell of a node's health, not of its purpose, and PreferNoSchedule bars no pod.
		s.Shape = manifest.NewList(slices.DeleteFunc(slices.Clone(manifest.Items(s.Shape)), func(t *manifest.Node) bool {
			return strings.HasPrefix(manifest.Text(manifest.Get(t, "key")), "node.kubernetes.io/") ||
				manifest.Text(manifest.Get(t, "effect")) == string(corev1.TaintEffectPreferNoSchedule)
		})...)
	case s.Role != schema.NodeSelector:
		s.Shape = nil
	}
	return s
}

func (r *nodeRule) isToleration() bool { return r.Role == schema.Tolerations }

// lacks reports whether a pod is without the rule, or for tolerations, without anything that does their work.
func (p *ruledPod) lacks(r *nodeRule) bool {
	return !slices.Contains(p.rules, r) && (!r.isToleration() || slices.ContainsFunc(r.spec.Tolerations, p.isBarredBy))
}

// isBarredBy reports whether a taint that a toleration covers could keep the pod off a node.
func (p *ruledPod) isBarredBy(t corev1.Toleration) bool {
	if t.Effect == "" {
		t.Effect = corev1.TaintEffectNoSchedule // Most pools have that effect, so a pod that tolerates only it may be fine.
	}
	return !schedule.Covers(p.spec.Tolerations, t)
}

// poolOf gives what a pod requires of a node's labels, as sorted words, but for its system and processor.
func poolOf(spec *corev1.PodSpec) (words []string) {
	add := func(key string, values ...string) {
		if !slices.Contains([]string{corev1.LabelOSStable, corev1.LabelArchStable}, strings.TrimPrefix(key, "beta.")) {
			words = append(words, key+"="+strings.Join(values, ","))
		}
	}
	for key, value := range spec.NodeSelector {
		add(key, value)
	}
	if a := spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		for _, term := range a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
			for _, r := range term.MatchExpressions {
				if r.Operator == corev1.NodeSelectorOpIn || r.Operator == corev1.NodeSelectorOpExists {
					add(r.Key, r.Values...)
				}
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// isWithin reports whether a pool asks all that another does, so that its nodes are among the other's.
func isWithin(pool, other []string) bool {
	return !slices.ContainsFunc(other, func(word string) bool { return !slices.Contains(pool, word) })
}
