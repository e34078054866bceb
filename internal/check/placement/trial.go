package placement

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// maxNeighbours keeps a file with many fixes from costing the square of its size.
const maxNeighbours = 20

// LeavesPending reports whether a pod, as a fix would leave it, has replicas that the cluster cannot place.
// The driver calls it from several goroutines.
func LeavesPending(p *pass.Pod) bool {
	if p.Object.Cluster == nil {
		return false
	}
	w, _ := toPlace(p)
	if w.Kind == "" { // An operator's pods have unknown labels, so only their node rules can be tried.
		w.Spec.TopologySpreadConstraints = nil
		if affinity := w.Spec.Affinity; affinity != nil {
			affinity.PodAffinity, affinity.PodAntiAffinity = nil, nil
		}
	}
	together := append(neighbours(p.Object, schedule.Selectors(w.Spec)), w)
	return schedule.Predict(p.Object.Cluster.Cluster, together)[len(together)-1].Pending > 0
}

// neighbours gives the other workloads of the object's file that the selectors may be about.
// They are read afresh, because their own checks are still running.
func neighbours(o *pass.Object, selectors []*metav1.LabelSelector) []*schedule.Workload {
	reading := &pass.Run{Namespace: o.Namespace, Version: o.Version, VersionKnown: o.VersionKnown}
	var workloads []*schedule.Workload
	for text := range o.Document.In.Documents {
		if len(workloads) >= maxNeighbours {
			break
		}
		if crd.IsDefinition(text) || !slices.ContainsFunc(selectors, func(s *metav1.LabelSelector) bool { return mayHaveLabels(text, s) }) {
			continue
		}
		root, _ := text.Parse() // Bad YAML is another rule's finding, and has no pods.
		for _, neighbour := range reading.Objects(&pass.Document{Document: text, In: o.Document.In}, root) {
			neighbour.Inspect()
			for _, p := range neighbour.Pods {
				if w, runs := toPlace(p); runs && neighbour.ID != o.ID {
					workloads = append(workloads, w)
				}
			}
		}
	}
	return workloads
}

func mayHaveLabels(d *manifest.Document, selector *metav1.LabelSelector) bool {
	if selector == nil {
		return false
	}
	holds := func(value string) bool { return d.MayContain(value) }
	for _, value := range selector.MatchLabels {
		if !holds(value) {
			return false
		}
	}
	return !slices.ContainsFunc(selector.MatchExpressions, func(r metav1.LabelSelectorRequirement) bool {
		return r.Operator == metav1.LabelSelectorOpIn && !slices.ContainsFunc(r.Values, holds)
	})
}
