package check

import (
	"fmt"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// proofs gives what is proven of one kind about the pod, on any cluster.
func (p *pod) proofs(fault schedule.Fault) []schedule.Proof {
	if p.partial || p.spec.Affinity == nil && len(p.spec.TopologySpreadConstraints) == 0 {
		return nil
	}
	var proofs []schedule.Proof
	for _, proof := range schedule.Prove(p.workload()) {
		if proof.Fault == fault {
			proofs = append(proofs, proof)
		}
	}
	return proofs
}

// reportLimit makes the hook of a rule whose fault limits the replicas that can run.
// The finding is an error only where a pod is sure to stay Pending.
func reportLimit(fault schedule.Fault) func(*pod, *Rule) {
	return func(p *pod, rule *Rule) {
		for _, proof := range p.proofs(fault) {
			f := finding.Finding{Message: proof.Message, Advice: proof.Advice, Origin: p.basis(proof.Field)}
			f.Severity, f.Effect = judgeLimit(p.workload(), proof)
			p.report(rule, proof.Field.Path(), f)
		}
	}
}

func judgeLimit(w *schedule.Workload, proof schedule.Proof) (severity finding.Severity, effect string) {
	effect = "The pods stay Pending on every cluster."
	if proof.Limit > 0 {
		effect = fmt.Sprintf("On any cluster at most %d can run; any more stay Pending.", proof.Limit)
	} else if w.Kind == schedule.DaemonSet {
		effect = "No pod runs on any node of any cluster."
	}
	// An operator may change the rules, and a Job's pods can run one after another.
	if w.Kind == "" || w.Count() <= proof.Limit || proof.Limit > 0 && w.RunsToCompletion() {
		return finding.Warning, effect
	}
	return finding.Error, effect
}

// basis gives what a finding about a field rests on beside it: the rest of its block, and the rules that choose nodes.
func (p *pod) basis(field schedule.Field) (origin finding.Origin) {
	path := field.Path()
	for role := schema.NodeAffinity; role <= schema.Spread; role++ {
		if role == schema.NodeAffinity || role == schema.NodeSelector || path.HasPrefix(role.Home()) {
			_, block := manifest.At(p.object.root, p.locate(role.Home()))
			origin.Basis = append(origin.Basis, block)
		}
	}
	return origin
}
