package placement

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/check/residue"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/pool"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// PolicyRule is not among Rules: it judges what the repairs have left, and its own fix comes after them.
func PolicyRule() finding.Rule {
	return finding.Rule{
		ID:       "placement-policy",
		Class:    finding.OffPool,
		Severity: finding.Error,
		Summary:  "A pod is not where the settings say that it belongs",
		Explanation: "It lacks a label or a toleration of `placement` in .helm-affinity.yaml, or it asks for other nodes. A required node " +
			"affinity that implies a label meets it. A DaemonSet needs only the tolerations, unless the item's `object` names that kind. " +
			"It is a warning in a test hook. The examples are for `placement: [{nodeSelector: {pool: infra}}]`.",
		Faulty:   "nodeSelector:\n  disk: ssd\n",
		Repaired: "nodeSelector:\n  disk: ssd\n  pool: infra\n",
	}
}

// Breach is a pod that does not meet the placement.
type Breach struct {
	pass.Template
	Finding finding.Finding
	// At is the path of the finding in the object.
	At manifest.Path
	// Lacks is what to add. It is empty where that would overrule the pod or an item.
	Lacks pool.Pool
	// IsFaulty is set if an error is left in the pod's rules, or a key is out of place. That may be the very rule that is asked for.
	IsFaulty bool
}

// Breaches holds the pods of an inspected object to the run's placement. It takes the findings that the repairs have left.
func Breaches(o *pass.Object, left []finding.Finding) (breaches []Breach) {
	items := o.Placement.For(o.ID.In(o.Namespace))
	if len(items) == 0 {
		return nil
	}
	hasStray := slices.ContainsFunc(left, func(f finding.Finding) bool { return pass.IsError(f) && f.Class == finding.StrayKey })
	for _, t := range o.Templates() {
		if b, found := breachOf(t, items); found {
			// It is reported even so: the other error may yet be ignored, once it is traced to its file.
			if b.IsFaulty = hasStray || hasFaultyRule(t.Pod, left); b.IsFaulty && !b.Lacks.IsEmpty() {
				b.Finding.Effect = finding.Sentences(b.Finding.Effect, "Another error in this object may be the cause.")
			}
			if pass.IsTestHook(o.Root) {
				b.Finding.Severity, b.Finding.Effect = finding.Warning, finding.Sentences(b.Finding.Effect, "Only `helm test` runs it.")
			}
			b.Finding = PolicyRule().Finding(b.Finding)
			breaches = append(breaches, b)
		}
	}
	return breaches
}

func breachOf(t pass.Template, items pool.Placement) (b Breach, found bool) {
	id := t.Object.ID
	if t.OnEveryNode {
		items = items.OnEveryNode(id.Kind)
	}
	b = Breach{Template: t, At: t.Path}
	except := id.Kind + "/" + cmp.Or(id.Name, "*")
	wanted, err := items.Pool()
	if err != nil {
		b.Finding = finding.Finding{
			Message: fmt.Sprintf("two items of placement contradict each other for %s: %s", id, err),
			Effect:  "No node has both, and neither item wins.",
			Advice:  "Add " + except + " to except in the item that is not meant for it.",
		}
		return b, true
	}
	if !t.Object.Streamed {
		wanted = withoutVariables(wanted, t.Pod)
	}
	lacks, conflict := wanted.Gap(&t.Spec)
	switch {
	case lacks.IsEmpty():
		return b, false
	case conflict != nil:
		b.At, b.Finding = t.Locate(conflict.Field), finding.Finding{
			Message: fmt.Sprintf("%s must have %s, but %s", id, pool.Pool{NodeSelector: lacks.NodeSelector}, conflict.Reason),
			Effect:  "That is against placement at " + items.Sources() + ". What a pod asks for is never overruled.",
			Advice:  "Change this, or add " + except + " to except there.",
		}
		_, asked := manifest.At(t.Object.Root, b.At)
		b.Finding.Origin.Basis = []*manifest.Node{asked}
	default:
		b.Lacks, b.Finding = lacks, finding.Finding{
			Message: fmt.Sprintf("%s lacks %s", id, lacks),
			Effect:  "That is against placement at " + items.Sources() + ". " + effectOfLacking(lacks),
			Advice:  "Add what it lacks, or add " + except + " to except there.",
		}
	}
	return b, true
}

func effectOfLacking(lacks pool.Pool) string {
	switch {
	case len(lacks.Tolerations) == 0:
		return "Its pods may run outside the pool."
	case len(lacks.NodeSelector) == 0:
		return "The pool's taints keep its pods out."
	default:
		return "The pool's taints keep its pods out, so they run elsewhere or stay Pending."
	}
}

// withoutVariables leaves out what the pod may have once Flux or Kustomize has substituted a ${variable}.
func withoutVariables(wanted pool.Pool, p *pass.Pod) pool.Pool {
	isUnknown := func(field manifest.Path) bool {
		_, value := manifest.At(p.Object.Root, p.Locate(field))
		for at := field.Parent(); value == nil && len(at) > 0; at = at.Parent() {
			if _, block := manifest.At(p.Object.Root, p.Locate(at)); manifest.TypeOf(block) == manifest.String {
				value = block
			}
		}
		return value != nil && residue.IsUnknown(string(manifest.JSON(value)))
	}
	maps.DeleteFunc(wanted.NodeSelector, func(key, _ string) bool {
		return isUnknown(schema.NodeSelector.Home().Key(key)) || isUnknown(schema.NodeAffinity.Home().Key(schema.RequiredKey))
	})
	if isUnknown(schema.Tolerations.Home()) {
		wanted.Tolerations = nil
	}
	return wanted
}
