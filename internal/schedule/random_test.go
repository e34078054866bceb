package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// dice makes valid nodes and pods from few enough labels that their rules often meet.
type dice struct{ *rand.Rand }

func newDice(seed int) dice { return dice{rand.New(rand.NewPCG(uint64(seed), 0))} }

func namespaceLabels() map[string]map[string]string {
	return map[string]map[string]string{"shop": {"team": "x"}, "data": {"team": "y"}, "misc": nil}
}

func (d dice) chance(percent int) bool { return d.IntN(100) < percent }

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// some makes one or two things, with the given chance, and else none.
func some[T any](d dice, percent int, one func() T) []T {
	if !d.chance(percent) {
		return nil
	}
	things := []T{one()}
	if d.chance(30) {
		things = append(things, one())
	}
	return things
}

func (d dice) value(key string) string {
	return pick(d, map[string][]string{
		zoneKey: {"a", "b", "c"}, "rack": {"1", "2", ""}, "generation": {"1", "5", "10", "new"},
		"app": {"web", "db"}, "tier": {"front", "back"}, "rev": {"1", "2"}, "team": {"x", "y"},
	}[key]...)
}

func (d dice) labels(keys ...string) map[string]string {
	set := map[string]string{}
	for _, key := range keys {
		if d.chance(85) {
			set[key] = d.value(key)
		}
	}
	return set
}

func (d dice) node(name string) *corev1.Node {
	node := newNode(name, d.labels(zoneKey, "rack", "generation"))
	if d.chance(5) {
		delete(node.Labels, hostKey)
	}
	node.Spec.Unschedulable = d.chance(8)
	if d.chance(20) {
		node.Spec.Taints = []corev1.Taint{{
			Key: pick(d, "gpu", "spot", corev1.TaintNodeNotReady), Value: pick(d, "", "yes"), Effect: d.effect(),
		}}
	}
	node.Status.Allocatable = corev1.ResourceList{
		"cpu": resource.MustParse(pick(d, "1", "2", "4")), "memory": resource.MustParse("4Gi"),
		"pods": resource.MustParse(pick(d, "2", "10", "10", "10")),
	}
	if d.chance(50) {
		node.Status.Allocatable["example.com/gpu"] = resource.MustParse("1")
	}
	return node
}

func (d dice) effect() corev1.TaintEffect {
	return pick(d, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)
}

func (d dice) basePod(name string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name: name, Namespace: pick(d, "shop", "shop", "shop", "data", "misc"), Labels: d.labels("app", "tier", "rev"),
	}}
	pod.Spec.Containers = []corev1.Container{d.container("main")}
	pod.Spec.HostNetwork = d.chance(10)
	if pod.Spec.HostNetwork {
		pod.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80}}
	}
	if d.chance(15) {
		first := d.container("first")
		first.Ports = nil
		if d.chance(50) {
			first.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		}
		pod.Spec.InitContainers = []corev1.Container{first}
	}
	return pod
}

func (d dice) container(name string) corev1.Container {
	c := corev1.Container{Name: name, Image: "image"}
	cpu := corev1.ResourceList{"cpu": resource.MustParse(pick(d, "250m", "500m", "1"))}
	switch d.IntN(12) {
	case 0, 1, 2:
		c.Resources.Requests = cpu
	case 3:
		c.Resources.Limits = cpu
	case 4:
		c.Resources.Limits = corev1.ResourceList{"example.com/gpu": resource.MustParse("1")}
	}
	if d.chance(12) {
		c.Ports = []corev1.ContainerPort{{
			ContainerPort: 80, HostPort: 80, HostIP: pick(d, "", "10.0.0.1", "10.0.0.2"), Protocol: pick(d, "", corev1.ProtocolUDP),
		}}
	}
	return c
}

func (d dice) runningPod(name, node string) *corev1.Pod {
	pod := d.basePod(name)
	pod.Spec.NodeName = node
	pod.Spec.Affinity = &corev1.Affinity{
		PodAffinity:     &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: some(d, 10, d.podTerm)},
		PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: some(d, 25, d.podTerm)},
	}
	return pod
}

func (d dice) newPod(nodes []string) *corev1.Pod {
	pod := d.basePod("new")
	pod.Spec.Tolerations = some(d, 35, d.toleration)
	if d.chance(10) {
		pod.Spec.NodeSelector = d.labels(zoneKey)
	}
	nodeTerm := func() corev1.NodeSelectorTerm { return d.nodeTerm(nodes) }
	affinity := &corev1.NodeAffinity{
		PreferredDuringSchedulingIgnoredDuringExecution: some(d, 15, func() corev1.PreferredSchedulingTerm {
			return corev1.PreferredSchedulingTerm{Weight: 10, Preference: nodeTerm()}
		}),
	}
	if terms := some(d, 30, nodeTerm); terms != nil {
		affinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: terms}
	}
	pod.Spec.Affinity = &corev1.Affinity{
		NodeAffinity:    affinity,
		PodAffinity:     &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: some(d, 35, d.podTerm)},
		PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: some(d, 45, d.podTerm)},
	}
	pod.Spec.TopologySpreadConstraints = slices.CompactFunc(some(d, 45, d.spread), func(a, b corev1.TopologySpreadConstraint) bool {
		return a.TopologyKey == b.TopologyKey
	})
	return pod
}

func (d dice) toleration() corev1.Toleration {
	t := corev1.Toleration{Key: pick(d, "", "gpu", "spot", corev1.TaintNodeUnschedulable), Operator: corev1.TolerationOpExists}
	if t.Key != "" && d.chance(40) {
		t.Operator, t.Value = corev1.TolerationOpEqual, pick(d, "", "yes")
	}
	if d.chance(40) {
		t.Effect = d.effect()
	}
	return t
}

func (d dice) nodeTerm(nodes []string) corev1.NodeSelectorTerm {
	return corev1.NodeSelectorTerm{
		MatchExpressions: some(d, 92, func() corev1.NodeSelectorRequirement {
			if d.chance(25) {
				return corev1.NodeSelectorRequirement{
					Key: "generation", Operator: pick(d, corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt), Values: []string{d.value("generation")},
				}
			}
			r := d.requirement(zoneKey, zoneKey, "rack")
			return corev1.NodeSelectorRequirement{Key: r.Key, Operator: corev1.NodeSelectorOperator(r.Operator), Values: r.Values}
		}),
		MatchFields: some(d, 10, func() corev1.NodeSelectorRequirement {
			return corev1.NodeSelectorRequirement{
				Key: "metadata.name", Operator: pick(d, corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn), Values: []string{pick(d, nodes...)},
			}
		}),
	}
}

func (d dice) requirement(keys ...string) metav1.LabelSelectorRequirement {
	r := metav1.LabelSelectorRequirement{Key: pick(d, keys...)}
	r.Operator = pick[metav1.LabelSelectorOperator](d, "In", "In", "In", "NotIn", "NotIn", "Exists", "Exists", "DoesNotExist")
	if r.Operator == metav1.LabelSelectorOpIn || r.Operator == metav1.LabelSelectorOpNotIn {
		r.Values = some(d, 100, func() string { return d.value(r.Key) })
	}
	return r
}

func (d dice) selector(keys ...string) *metav1.LabelSelector {
	switch roll := d.IntN(100); {
	case roll < 4:
		return nil
	case roll < 15:
		return &metav1.LabelSelector{}
	case roll < 55:
		return &metav1.LabelSelector{MatchLabels: d.labels(keys[0])}
	default:
		return &metav1.LabelSelector{MatchExpressions: some(d, 100, func() metav1.LabelSelectorRequirement { return d.requirement(keys...) })}
	}
}

func (d dice) podTerm() corev1.PodAffinityTerm {
	t := corev1.PodAffinityTerm{TopologyKey: pick(d, hostKey, zoneKey, "rack"), LabelSelector: d.selector("app", "tier")}
	t.Namespaces = some(d, 15, func() string { return pick(d, "shop", "data", "misc") })
	if d.chance(20) {
		t.NamespaceSelector = d.selector("team")
	}
	switch roll := d.IntN(8); {
	case t.LabelSelector == nil:
	case roll == 0:
		t.MatchLabelKeys = []string{"rev"}
	case roll == 1:
		t.MismatchLabelKeys = []string{"rev"}
	}
	return t
}

func (d dice) spread() corev1.TopologySpreadConstraint {
	c := corev1.TopologySpreadConstraint{
		TopologyKey: pick(d, hostKey, zoneKey, "rack"), MaxSkew: pick[int32](d, 1, 1, 2),
		WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: d.selector("app", "tier"),
	}
	if d.chance(10) {
		c.WhenUnsatisfiable = corev1.ScheduleAnyway
	} else if d.chance(25) {
		c.MinDomains = new(pick[int32](d, 2, 3, 5))
	}
	policy := func() *corev1.NodeInclusionPolicy {
		return pick(d, nil, new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore))
	}
	c.NodeAffinityPolicy, c.NodeTaintsPolicy = policy(), policy()
	if c.LabelSelector != nil && d.chance(20) {
		c.MatchLabelKeys = []string{"rev"}
	}
	return c
}

// scenario is a small cluster and a pod to place on it.
type scenario struct {
	nodes   []*corev1.Node
	running []*corev1.Pod
	pod     *corev1.Pod
}

func newScenario(seed int) scenario {
	d := newDice(seed)
	var s scenario
	var names []string
	for i := range 1 + d.IntN(7) {
		names = append(names, fmt.Sprintf("node-%d-%d", seed, i))
		s.nodes = append(s.nodes, d.node(names[i]))
	}
	for i := range d.IntN(9) {
		pod := d.runningPod(fmt.Sprintf("running-%d-%d", seed, i), pick(d, names...))
		switch d.IntN(12) {
		case 0:
			pod.DeletionTimestamp = &metav1.Time{}
		case 1:
			pod.Status.Phase = pick(d, corev1.PodSucceeded, corev1.PodFailed)
		}
		s.running = append(s.running, pod)
	}
	s.pod = d.newPod(names)
	return s
}
