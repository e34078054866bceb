package rules

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// leavesPending reports whether a pod, as a fix would leave it, has replicas that the cluster cannot place.
// The driver calls it only with a cluster, and from several goroutines.
func (c *Cluster) leavesPending(p *pod) bool {
	w, _ := p.toPlace()
	release := []*schedule.Workload{w}
	switch {
	case w.Kind == "": // An operator's pods have unknown labels, so only their node rules can be tried.
		w.Spec.TopologySpreadConstraints = nil
		if affinity := w.Spec.Affinity; affinity != nil {
			affinity.PodAffinity, affinity.PodAntiAffinity = nil, nil
		}
	case schedule.HasPodRules(w.Spec):
		release = append(p.neighbours(), w)
	}
	placements := schedule.Predict(c.snapshot.Cluster, release)
	return placements[len(release)-1].Pending > 0
}

// neighbours gives the other workloads of the pod's file, which its rules may be about.
// They are read afresh, because their own checks are still running.
func (p *pod) neighbours() []*schedule.Workload {
	o := p.object
	reading := &run{Options: Options{Namespace: o.Namespace, Schedule: true}, version: o.version, versionKnown: o.versionKnown}
	var workloads []*schedule.Workload
	for text := range o.document.File.Documents() {
		d := document{Document: text, source: o.document.source}
		reading.checkDocument(&d)
		for _, other := range slices.DeleteFunc(d.pods, func(other *pod) bool { return other.object.id == o.id }) {
			if w, runs := other.toPlace(); runs {
				workloads = append(workloads, w)
			}
		}
	}
	return workloads
}
