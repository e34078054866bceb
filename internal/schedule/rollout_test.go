package schedule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// rollout is an upgrade of the workload "web". The real controllers are held to the same table.
type rollout struct {
	name            string
	kind            schedule.Kind
	replicas, nodes int
	strategy        schedule.Strategy
	before, after   string // Pod specs.

	// placed is the number of new pods in the end, and remedy the maxUnavailable that ends a deadlock.
	placed, remedy int
	// crawls is set where the scheduler waits for minutes before it retries a pod.
	crawls bool
}

func rollouts() []rollout {
	const deployment = schedule.Deployment
	plain := affinity(apart(podTerm("web", hostKey)))
	keyed := affinity(apart(podTerm("web", hostKey, "matchLabelKeys: [pod-template-hash]")))
	port := "containers: [{name: main, image: image, ports: [{containerPort: 80, hostPort: 80}]}]"
	large := "containers: [{name: main, image: image, resources: {requests: {cpu: 5}}}]"
	var byDefault schedule.Strategy
	unavailable := func(n int) schedule.Strategy { return schedule.Strategy{MaxUnavailable: new(intstr.FromInt(n))} }
	return []rollout{
		{"1 on 1", deployment, 1, 1, byDefault, plain, plain, 0, 1, false},
		{"2 on 2", deployment, 2, 2, byDefault, plain, plain, 0, 1, false},
		{"3 on 3", deployment, 3, 3, byDefault, plain, plain, 0, 1, false},
		{"4 on 4", deployment, 4, 4, byDefault, plain, plain, 4, 0, false},
		{"4 on 4, none unavailable", deployment, 4, 4, unavailable(0), plain, plain, 0, 1, false},
		{"3 on 4", deployment, 3, 4, byDefault, plain, plain, 3, 0, false},
		{"4 on 3", deployment, 4, 3, byDefault, plain, plain, 0, 2, false},
		{"3 on 3, one unavailable", deployment, 3, 3, unavailable(1), plain, plain, 3, 0, false},
		{"4 on 4, one unavailable", deployment, 4, 4, unavailable(1), plain, plain, 4, 0, false},
		{"3 on 3, keyed by revision", deployment, 3, 3, byDefault, keyed, keyed, 3, 0, false},
		{"4 on 4, keyed, none unavailable", deployment, 4, 4, unavailable(0), keyed, keyed, 4, 0, false},
		{"no surge", deployment, 3, 3, schedule.Strategy{MaxSurge: new(intstr.FromInt(0))}, plain, plain, 3, 0, false},
		{"Recreate", deployment, 3, 3, schedule.Strategy{Recreate: true}, plain, plain, 3, 0, false},
		{"StatefulSet", schedule.StatefulSet, 3, 3, byDefault, plain, plain, 3, 0, false},
		{"key added", deployment, 3, 3, byDefault, plain, keyed, 0, 1, true},
		{"rule removed", deployment, 3, 3, byDefault, plain, "", 0, 1, true},
		{"key added, one unavailable", deployment, 3, 3, unavailable(1), plain, keyed, 3, 0, true},
		{"host port", deployment, 2, 2, byDefault, port, port, 0, 1, false},
		{"no CPU to surge", deployment, 2, 2, byDefault, large, large, 0, 1, false},
	}
}

func (r rollout) workload(t *testing.T, spec string) *schedule.Workload {
	w := workload(t, r.kind, "web", r.replicas, spec)
	w.Strategy = r.strategy
	return w
}

func (r rollout) check(t *testing.T, got schedule.Placement) {
	remedy := 0
	if got.Deadlock != nil && !got.Deadlock.Future {
		remedy = got.Deadlock.MaxUnavailable
	}
	crawls := slices.ContainsFunc(got.Caveats, func(c string) bool { return strings.Contains(c, "five minutes") })
	if got.Scheduled != r.placed || remedy != r.remedy || crawls != r.crawls {
		t.Errorf("%s: predicted %d placed, remedy %d, crawls %t; want %d, %d, %t",
			r.name, got.Scheduled, remedy, crawls, r.placed, r.remedy, r.crawls)
	}
}

// oldPods are as the API server stores them, one on each of the first nodes.
func (r rollout) oldPods(t *testing.T, nodes []*corev1.Node) []*corev1.Pod {
	var pods []*corev1.Pod
	for i := range min(r.replicas, r.nodes) {
		owner := metav1.OwnerReference{Kind: "ReplicaSet", Name: "web-old", Controller: new(true)}
		if r.kind == schedule.StatefulSet {
			owner.Kind, owner.Name = "StatefulSet", "web"
		}
		merged := strings.Replace(r.before, "app: web}}, topologyKey: "+hostKey+", matchLabelKeys",
			"app: web, pod-template-hash: old}}, topologyKey: "+hostKey+", matchLabelKeys", 1)
		pod := &corev1.Pod{Spec: *podSpec(t, merged), ObjectMeta: metav1.ObjectMeta{
			Name: fmt.Sprint("web-", i), Namespace: "shop", OwnerReferences: []metav1.OwnerReference{owner},
			Labels: map[string]string{"app": "web", "pod-template-hash": "old"},
		}}
		pod.Spec.NodeName = nodes[i].Name
		pods = append(pods, pod)
	}
	return pods
}

func TestUpgrade(t *testing.T) {
	for _, r := range rollouts() {
		nodes := nodesIn(strings.Repeat("a", r.nodes))
		r.check(t, predict(build(t, nodes, r.oldPods(t, nodes)...), r.workload(t, r.after)))
	}
}

func TestInstallForeseesTheNextUpgrade(t *testing.T) {
	for _, r := range rollouts() {
		if r.before != r.after || r.replicas > r.nodes {
			continue
		}
		got := predict(build(t, nodesIn(strings.Repeat("a", r.nodes))), r.workload(t, r.before))
		remedy := 0
		if got.Deadlock != nil && got.Deadlock.Future {
			remedy = got.Deadlock.MaxUnavailable
		}
		if got.Scheduled != r.replicas || remedy != r.remedy {
			t.Errorf("%s: %d placed, remedy %d; want %d, %d", r.name, got.Scheduled, remedy, r.replicas, r.remedy)
		}
	}
}
