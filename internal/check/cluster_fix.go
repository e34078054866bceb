package check

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// maxNeighbours keeps a file with many fixes from costing the square of its size.
const maxNeighbours = 20

// leavesPending reports whether a pod, as a fix would leave it, has replicas that the cluster cannot place.
// The driver calls it only with a cluster, and from several goroutines.
func (c *Cluster) leavesPending(p *pod) bool {
	if !c.isKnown() {
		return false
	}
	w, _ := p.toPlace()
	if w.Kind == "" { // An operator's pods have unknown labels, so only their node rules can be tried.
		w.Spec.TopologySpreadConstraints = nil
		if affinity := w.Spec.Affinity; affinity != nil {
			affinity.PodAffinity, affinity.PodAntiAffinity = nil, nil
		}
	}
	together := append(p.object.neighbours(schedule.Selectors(w.Spec)), w)
	return schedule.Predict(c.snapshot.Cluster, together)[len(together)-1].Pending > 0
}

// neighbours gives the other workloads of the object's file that the selectors may be about.
// They are read afresh, because their own checks are still running.
func (o *object) neighbours(selectors []*metav1.LabelSelector) []*schedule.Workload {
	reading := &run{Options: Options{Namespace: o.Namespace, Schedule: true}, version: o.version, versionKnown: o.versionKnown}
	var workloads []*schedule.Workload
	for text := range o.document.source.all {
		if len(workloads) >= maxNeighbours {
			break
		}
		if !slices.ContainsFunc(selectors, func(s *metav1.LabelSelector) bool { return mayHaveLabels(text, s) }) {
			continue
		}
		d := document{Document: text, source: o.document.source}
		reading.checkDocument(&d)
		for _, other := range d.pods {
			if w, runs := other.toPlace(); runs && other.object.id != o.id {
				workloads = append(workloads, w)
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
