package schedule_test

import (
	"slices"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

func TestProve(t *testing.T) {
	expressions := func(text string) string { return "{matchExpressions: [" + text + "]}" }
	zones := func(operator, values string) string {
		return "{key: " + zoneKey + ", operator: " + operator + ", values: [" + values + "]}"
	}
	generation := func(operator, bound string) string {
		return "{key: generation, operator: " + operator + ", values: ['" + bound + "']}"
	}
	named := func(name string) string { return "{key: metadata.name, operator: In, values: [" + name + "]}" }
	nodes := func(text string) string { return affinity(onNodes(expressions(text))) }
	prefers := func(text string) string {
		return affinity("nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: " + expressions(text) + "}]}")
	}
	twoZones := onNodes(expressions(zones("In", "a, b")))
	anyApp := "{labelSelector: {matchExpressions: [{key: app, operator: Exists}]}, topologyKey: " + zoneKey + "}"
	const none schedule.Fault = -1

	for _, tt := range []struct {
		name     string
		replicas int
		spec     string
		fault    schedule.Fault
		limit    int
	}{
		{"disjoint sets", 1, nodes(zones("In", "a") + "," + zones("In", "b")), schedule.NoNode, 0},
		{"overlapping sets", 1, nodes(zones("In", "a, b") + "," + zones("In", "b")), none, 0},
		{"In covered by NotIn", 1, nodes(zones("In", "a") + "," + zones("NotIn", "a, b")), schedule.NoNode, 0},
		{"absent and present", 1, nodes(zones("DoesNotExist", "") + "," + zones("Exists", "")), schedule.NoNode, 0},
		{"absent and NotIn", 1, nodes(zones("DoesNotExist", "") + "," + zones("NotIn", "a")), none, 0},
		{"against nodeSelector", 1, nodes(zones("In", "a")) + "nodeSelector: {" + zoneKey + ": b}", schedule.NoNode, 0},
		{"empty range", 1, nodes(generation("Gt", "4") + "," + generation("Lt", "5")), schedule.NoNode, 0},
		{"range of one", 1, nodes(generation("Gt", "4") + "," + generation("Lt", "6")), none, 0},
		{"value out of range", 1, nodes(generation("Gt", "4") + "," + generation("In", "4")), schedule.NoNode, 0},
		{"bound is no integer", 1, nodes(generation("Gt", "1.5")), schedule.NoNode, 0},
		{"two names", 1, affinity(onNodes("{matchFields: [" + named("a") + "," + named("b") + "]}")), schedule.NoNode, 0},
		{"empty term", 1, affinity(onNodes("{}")), schedule.NoNode, 0},
		{"empty term beside another", 1, affinity(onNodes("{}, " + expressions(zones("In", "a")))), schedule.DeadNodeTerm, 0},
		{"rejected by the server", 1, nodes(zones("In", "")), none, 0},
		{"preferred bound", 1, prefers(generation("Gt", "new")), schedule.UnparsablePreference, 0},
		{"preferred value", 1, prefers(zones("In", "'a b'")), schedule.UnparsablePreference, 0},
		{"preferred contradiction", 1, prefers(zones("In", "a") + "," + zones("In", "b")), none, 0},

		{"affinity without selector", 1, affinity(near("{topologyKey: rack}")), schedule.UnmeetableAffinity, 0},
		{"affinity to two apps", 1, affinity(near(podTerm("db", zoneKey) + "," + podTerm("cache", zoneKey))), schedule.UnmeetableAffinity, 0},
		{"affinity on two keys", 1, affinity(near(podTerm("db", zoneKey) + "," + podTerm("db", "rack"))), none, 0},
		{"affinity in two namespaces", 1, affinity(near(podTerm("db", zoneKey) + "," + podTerm("db", "rack", "namespaces: [data]"))), schedule.UnmeetableAffinity, 0},

		{"near and apart from itself", 3, affinity(near(podTerm("web", zoneKey)), apart(podTerm("web", zoneKey))), schedule.AffinityConflict, 1},
		{"near what it avoids", 3, affinity(near(podTerm("db", zoneKey)), apart(anyApp)), schedule.AffinityConflict, 0},
		{"both match itself, but others will do", 3, affinity(near(anyApp), apart(podTerm("web", zoneKey))), none, 0},
		{"one zone, separate nodes", 3, affinity(near(podTerm("web", zoneKey)), apart(podTerm("web", hostKey))), none, 0},
		{"avoids a narrower scope", 3, affinity(near(podTerm("db", zoneKey, "namespaceSelector: {}")), apart(podTerm("db", zoneKey))), none, 0},
		{"near its revision, apart from others", 3, affinity(near(podTerm("web", zoneKey, "matchLabelKeys: [pod-template-hash]")),
			apart(podTerm("web", zoneKey, "mismatchLabelKeys: [pod-template-hash]"))), none, 0},

		{"3 replicas in 2 zones", 3, affinity(twoZones, apart(podTerm("web", zoneKey))), schedule.TooFewDomains, 2},
		{"2 replicas in 2 zones", 2, affinity(twoZones, apart(podTerm("web", zoneKey))), schedule.NoRoomToRoll, 2},
		{"2 in 2, keyed by revision", 2, affinity(twoZones, apart(podTerm("web", zoneKey, "matchLabelKeys: [pod-template-hash]"))), none, 0},
		{"3 replicas on any nodes", 3, affinity(twoZones, apart(podTerm("web", hostKey))), none, 0},
		{"apart from another app", 3, affinity(twoZones, apart(podTerm("db", zoneKey))), none, 0},
		{"2 replicas on a named node", 2, affinity(onNodes("{matchFields: ["+named("a")+"]}"), apart(podTerm("web", hostKey))), schedule.TooFewDomains, 1},
		{"minDomains above the zones", 3, affinity(twoZones) + spreadOver(zoneKey, "minDomains: 3"), schedule.TooFewDomains, 2},
		{"minDomains, policy Ignore", 3, affinity(twoZones) + spreadOver(zoneKey, "minDomains: 3, nodeAffinityPolicy: Ignore"), none, 0},
		{"malformed spread key", 1, spreadOver("my zone", ""), schedule.NoNode, 0},
		{"forbidden spread key", 1, nodes(zones("DoesNotExist", "")) + spreadOver(zoneKey, ""), schedule.NoNode, 0},
	} {
		got := schedule.Prove(workload(t, schedule.Deployment, "web", tt.replicas, tt.spec))
		if tt.fault == none && len(got) == 0 {
			continue
		}
		if len(got) != 1 || got[0].Fault != tt.fault || got[0].Limit != tt.limit {
			t.Errorf("%s: got %+v, want fault %d with limit %d", tt.name, got, tt.fault, tt.limit)
		}
	}
}

func TestNoClusterBeatsAProof(t *testing.T) {
	proven := 0
	for seed := range 2000 {
		s := newScenario(seed)
		w := asWorkload(s.pod)
		w.Kind, w.Replicas = schedule.StatefulSet, new(4)
		for _, proof := range schedule.Prove(w) {
			if proof.Fault == schedule.DeadNodeTerm || proof.Fault == schedule.UnparsablePreference {
				continue
			}
			proven++
			if got := predict(build(t, s.nodes, s.running...), w); got.Most > proof.Limit {
				t.Errorf("seed %d: %d replicas were placed despite %+v", seed, got.Most, proof)
			}
		}
	}
	if proven < 100 {
		t.Errorf("only %d proofs were put to the test", proven)
	}
}

func TestNeeds(t *testing.T) {
	own := affinity(apart(podTerm("web", hostKey)))
	for _, tt := range []struct {
		kind     schedule.Kind
		replicas int
		spec     string
		want     []string
	}{
		{schedule.Deployment, 3, own, []string{"3 nodes, and a 4th to roll"}},
		{schedule.Deployment, 4, own, []string{"4 nodes"}},
		{schedule.StatefulSet, 1, own, nil},
		{schedule.StatefulSet, 3, affinity(apart(podTerm("web", zoneKey))), []string{"3 zones"}},
		{schedule.Deployment, 5, spreadOver(zoneKey, "minDomains: 3"), []string{"3 zones"}},
		{schedule.Deployment, 1, "nodeSelector: {disk: ssd}\n" + affinity(near(podTerm("db", hostKey))),
			[]string{"nodes with disk=ssd", "a node that runs pods with app=db in namespace shop"}},
		{schedule.Deployment, 1, "containers: [{name: main, ports: [{containerPort: 80, hostPort: 80}]}]",
			[]string{"1 node with host port 80/TCP free, and a 2nd to roll"}},
	} {
		if got := schedule.Needs(workload(t, tt.kind, "web", tt.replicas, tt.spec)); !slices.Equal(got, tt.want) {
			t.Errorf("got %q, want %q", got, tt.want)
		}
	}
}
