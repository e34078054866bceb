package check

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// placed is a pod with its prediction, which is nil without a cluster.
type placed struct {
	*pod
	input *schedule.Workload
	*schedule.Placement
}

// place predicts for the pods that the release runs, and fills in its workloads.
func (r *release) place() []*placed {
	var all []*placed
	for _, p := range r.pods {
		if w, runs := p.toPlace(); runs {
			all = append(all, &placed{pod: p, input: w})
		}
	}
	if r.Cluster.isKnown() {
		cluster := r.Cluster.snapshot.Cluster.WithNamespaces(r.namespaces())
		for _, variant := range variants(all) {
			predict(cluster, variant)
		}
	}
	if r.Schedule {
		r.workloads = make([]finding.Workload, len(all))
		for i, p := range all {
			r.workloads[i] = p.describe()
		}
	}
	return all
}

// variants keeps objects of the same name apart, such as the copies for two environments, since only one can exist.
func variants(all []*placed) [][]*placed {
	var groups [][]*placed
	seen := map[finding.Object]int{}
	for _, p := range all {
		id := finding.Object{Kind: string(p.input.Kind), Namespace: p.input.Namespace, Name: p.input.Name}
		if seen[id] == len(groups) {
			groups = append(groups, nil)
		}
		groups[seen[id]] = append(groups[seen[id]], p)
		seen[id]++
	}
	return groups
}

func predict(cluster *schedule.Cluster, together []*placed) {
	workloads := make([]*schedule.Workload, len(together))
	for i, p := range together {
		workloads[i] = p.input
	}
	placements := schedule.Predict(cluster, workloads)
	for i, p := range together {
		p.Placement = &placements[i]
	}
}

// hasFaultyRule reports whether an error stands in one of the pod's scheduling blocks.
// A finding about the prediction would then only repeat it.
func (p *pod) hasFaultyRule() bool {
	blocks := make([]manifest.Path, len(p.blocks))
	for i, block := range p.blocks {
		blocks[i] = block.Path
	}
	return slices.ContainsFunc(p.object.pending, func(f finding.Finding) bool { return isOpenError(f) && p.object.isWithin(f.Path, blocks) })
}

func (p *placed) describe() finding.Workload {
	w := finding.Workload{Kind: string(p.input.Kind), Namespace: p.input.Namespace, Name: p.input.Name, Needs: schedule.Needs(p.input)}
	if p.input.Kind != schedule.DaemonSet {
		w.Replicas = p.input.Count()
	}
	if p.partial {
		w.Caveats = []string{"Scheduling rules of the wrong shape are left out."}
	}
	switch {
	case p.Placement == nil:
		return w
	case p.Invalid != nil:
		w.Caveats = append(w.Caveats, "Not placed: the API server rejects its scheduling rules.")
		return w
	}
	w.Replicas, w.Scheduled, w.Pending, w.FeasibleNodes = p.Replicas, &p.Scheduled, p.Pending, p.Feasible
	w.FirstPod, w.Caveats, w.Assumptions = p.FirstPod, append(w.Caveats, p.Caveats...), p.object.Cluster.Assumptions()
	if p.Fewest != p.Most {
		w.Range = &finding.Range{Fewest: p.Fewest, Most: p.Most}
	}
	for _, zone := range p.Zones {
		nodes := make([]finding.Node, len(zone.Nodes))
		for i, node := range zone.Nodes {
			nodes[i] = finding.Node(node)
		}
		w.Zones = append(w.Zones, finding.Zone{Name: zone.Name, Nodes: nodes})
	}
	for _, r := range p.Rejections {
		w.Rejections = append(w.Rejections, p.describeRejection(r))
	}
	return w
}

func (p *placed) describeRejection(r schedule.Rejection) finding.Rejection {
	described := finding.Rejection{Cause: string(r.Cause), Reason: r.Reason, Nodes: make([]finding.RejectedNode, len(r.Nodes))}
	for i, node := range r.Nodes {
		described.Nodes[i] = finding.RejectedNode(node)
	}
	o, at := p.object, p.locate(r.Field.Path())
	if _, rule := manifest.At(o.root, at); rule != nil && r.Field != "" {
		place := o.placeOf(o.root, at)
		described.File, described.Line, described.Path = place.File, place.Line, place.Path
		described.Origin = finding.Origin{Document: o.document.Document, Path: place.Path}
	}
	return described
}
