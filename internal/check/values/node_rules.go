package values

// This file tells which pods the user's rules about nodes were meant for.

import (
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/steer"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// nodeRule is a nodeSelector, a node affinity or tolerations that the user gave.
type nodeRule struct {
	// Setting has only the part about nodes as its Shape.
	setting.Setting
	// pods have that content, from this key or another.
	pods []*steer.Pod
}

// nodeRules are those that reach some pod of a release.
type nodeRules struct {
	*rendered.Result
	all  []*nodeRule
	pods []*steer.Pod
	// byPod holds the rules that each pod has.
	byPod map[*steer.Pod][]*nodeRule
}

func nodeRulesOf(v *rendered.Result) nodeRules {
	rules := nodeRules{Result: v, byPod: map[*steer.Pod][]*nodeRule{}}
	podsIn := sync.OnceValue(func() map[*rendered.Document][]*steer.Pod {
		byDocument := map[*rendered.Document][]*steer.Pod{}
		for _, pod := range slices.DeleteFunc(steer.PodsOf(v.Output), (*steer.Pod).IsTest) {
			rules.pods, byDocument[pod.Document] = append(rules.pods, pod), append(byDocument[pod.Document], pod)
		}
		return byDocument
	})
	for _, s := range v.Settings {
		r := &nodeRule{Setting: partAboutNodes(s)}
		if r.Shape == nil || r.IsEmpty() || v.Usage.IsDefault(s.Path, s.Node) || !isTaken(v, s) {
			continue
		}
		for _, b := range v.Holding(r.Setting) {
			for _, pod := range podsIn()[b.Document] {
				if pod.Block(r.Role) == b.Node {
					r.pods, rules.byPod[pod] = append(r.pods, pod), append(rules.byPod[pod], r)
				}
			}
		}
		if len(r.pods) > 0 {
			rules.all = append(rules.all, r)
		}
	}
	return rules
}

// partAboutNodes gives a setting with no Shape if it chooses no nodes.
func partAboutNodes(s setting.Setting) setting.Setting {
	switch {
	case !s.IsNative():
		s.Shape = nil
	case s.Role == schema.Affinity:
		s.Role, s.Shape = schema.NodeAffinity, manifest.Get(s.Shape, schema.NodeAffinity.Key())
	case s.Role == schema.Tolerations:
		// Kubernetes' own taints tell of a node's health, and not of its purpose.
		s.Shape = manifest.NewList(slices.DeleteFunc(slices.Clone(manifest.Items(s.Shape)), func(t *manifest.Node) bool {
			return strings.HasPrefix(manifest.Text(manifest.Get(t, "key")), "node.kubernetes.io/")
		})...)
	case s.Role != schema.NodeSelector && s.Role != schema.NodeAffinity:
		s.Shape = nil
	}
	return s
}

func (r *nodeRule) isToleration() bool { return r.Role == schema.Tolerations }

func (r *nodeRule) reaches(pod *steer.Pod) bool { return slices.Contains(r.pods, pod) }

func (r *nodeRule) isLike(other *nodeRule) bool { return manifest.Equal(r.Shape, other.Shape) }

func (r *nodeRule) sharedWith(other *nodeRule) []*steer.Pod {
	return slices.DeleteFunc(slices.Clone(r.pods), func(pod *steer.Pod) bool { return !other.reaches(pod) })
}

// missedBy gives the pods that a rule was evidently meant for, and does not reach.
func (rules nodeRules) missedBy(r *nodeRule) []*steer.Pod {
	scope := rules.Usage.ScopeOf(r.Path).Keys
	own := r.Path[len(scope):]
	if len(own) > 1 && own[len(own)-2].Key == schema.Affinity.Key() {
		own = own[:len(own)-1]
	}
	isGlobal := len(own) == 2 && usage.IsGlobal(own[0])
	// A prefix may name a component, as in workerTolerations.
	isTop := len(own) == 1 && schema.RoleOfKey(own[0].Key) != schema.NoRole
	wanting := slices.DeleteFunc(slices.Clone(rules.pods), func(pod *steer.Pod) bool { return pod.IsDaemon && !r.isToleration() })
	lasting := slices.DeleteFunc(slices.Clone(wanting), func(pod *steer.Pod) bool { return pod.Hook() != "" || pod.Document.IsKind("Job", "CronJob") })
	reachesAllLasting := len(lasting) > 0 && !slices.ContainsFunc(lasting, func(pod *steer.Pod) bool { return !r.reaches(pod) })
	reachesOnlyHooks := !slices.ContainsFunc(r.pods, func(pod *steer.Pod) bool { return pod.Hook() == "" })
	return slices.DeleteFunc(wanting, func(pod *steer.Pod) bool {
		chart := rules.Usage.ScopeHolding(pod.Document.Template).Keys
		isBelow := manifest.Keys(chart...).HasPrefix(manifest.Keys(scope...))
		isMeant := isBelow && (isGlobal || isTop && (len(chart) == len(scope) || reachesOnlyHooks)) || reachesAllLasting && isReleaseHook(pod)
		return !isMeant || r.reaches(pod) || rules.hasOwnRule(pod, r)
	})
}

func isReleaseHook(pod *steer.Pod) bool {
	return strings.Contains(pod.Hook(), "install") || strings.Contains(pod.Hook(), "upgrade")
}

// hasOwnRule reports whether a pod is told otherwise than the pods that a rule reaches, or has no field for such a rule.
func (rules nodeRules) hasOwnRule(pod *steer.Pod, r *nodeRule) bool {
	if pod.IsGuessed || pod.PathOf(r.Role) == nil || r.isToleration() && toleratesAll(pod) {
		return true
	}
	// The settings say where such a pod belongs, and it is held to that.
	if len(rules.Options.Placement.For(pod.Object)) > 0 {
		return true
	}
	// A pod that is sent elsewhere needs other tolerations, but one that is sent along with the rest needs the same.
	if slices.ContainsFunc(rules.byPod[pod], func(other *nodeRule) bool {
		return other.isToleration() == r.isToleration() || !other.isToleration() && other.namesPool() && len(other.sharedWith(r)) == 0
	}) {
		return true
	}
	// A preset or the template may choose its nodes too.
	return !r.isToleration() && (pod.Spec().NodeName != "" || namesPool(pod.Block(schema.NodeSelector), schema.NodeSelector) ||
		namesPool(pod.Block(schema.NodeAffinity), schema.NodeAffinity))
}

func (r *nodeRule) namesPool() bool { return namesPool(r.Shape, r.Role) }

// namesPool reports whether a nodeSelector or a node affinity requires more of a node than its system and processor.
func namesPool(block *manifest.Node, role schema.Role) bool {
	var keys []string
	for _, e := range manifest.Entries(block) {
		keys = append(keys, e.Name)
	}
	if role != schema.NodeSelector {
		keys = nil
		for _, term := range manifest.Items(manifest.Get(block, schema.RequiredKey, "nodeSelectorTerms")) {
			for _, requirement := range manifest.Items(manifest.Get(term, "matchExpressions")) {
				if operator := manifest.Text(manifest.Get(requirement, "operator")); operator == string(corev1.NodeSelectorOpIn) || operator == string(corev1.NodeSelectorOpExists) {
					keys = append(keys, manifest.Text(manifest.Get(requirement, "key")))
				}
			}
		}
	}
	return slices.ContainsFunc(keys, func(key string) bool {
		return !slices.Contains([]string{corev1.LabelOSStable, corev1.LabelArchStable}, strings.TrimPrefix(key, "beta."))
	})
}

// sentWithout gives the pods that a selector sends to a pool where others have tolerations, and that were given none.
func (rules nodeRules) sentWithout(selector, tolerations *nodeRule) []*steer.Pod {
	// An agent that tolerates everything says nothing about the pool.
	namesTaint := slices.ContainsFunc(manifest.Items(tolerations.Shape), func(t *manifest.Node) bool { return manifest.Text(manifest.Get(t, "key")) != "" })
	if selector.isToleration() || !selector.namesPool() || !namesTaint || len(selector.sharedWith(tolerations)) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(selector.pods), func(pod *steer.Pod) bool {
		return tolerations.reaches(pod) || rules.hasOwnRule(pod, tolerations) || !rules.isSourceOf(selector, pod)
	})
}

// isSourceOf tells, among keys with the same content, the one that a pod's template reads.
func (rules nodeRules) isSourceOf(r *nodeRule, pod *steer.Pod) bool {
	return rules.Flow().HasRead(r.Path, func(read flow.Read) bool {
		return read.Takes() && read.Entry.Template == pod.Document.Template && !rules.RulesOut(read)
	})
}
