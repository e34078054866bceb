package pass

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// TermLabelKeysOn is the first version that does not drop the label keys of affinity terms by default.
const TermLabelKeysOn schema.Version = 31

// NodeTerm is a required or preferred term of node affinity.
type NodeTerm struct {
	*corev1.NodeSelectorTerm
	Path manifest.Path
	Hard bool
}

// PodTerm is a rule about other pods: a term of pod affinity or anti-affinity, or the same fields of a spread constraint.
type PodTerm struct {
	*corev1.PodAffinityTerm
	Path manifest.Path
	Role schema.Role
	Hard bool
}

// Requirement is an item of matchExpressions, or an entry of matchLabels or nodeSelector.
type Requirement struct {
	Path manifest.Path
	Key  string
	// Operator is "" for an entry.
	Operator corev1.NodeSelectorOperator
	Values   []string
	Hard     bool
}

// IsEntry tells an entry of a mapping from an expression.
func (r *Requirement) IsEntry() bool { return r.Operator == "" }

// KeyPath leads to the label key.
func (r *Requirement) KeyPath() manifest.Path {
	if r.IsEntry() {
		return r.Path
	}
	return r.Path.Key("key")
}

// ValuePath leads to one of the values.
func (r *Requirement) ValuePath(index int) manifest.Path {
	if r.IsEntry() {
		return r.Path
	}
	return r.Path.Key("values").Index(index)
}

// NodeTerms gives the required terms of node affinity, then the preferred.
func (p *Pod) NodeTerms() []NodeTerm {
	affinity := schedule.AffinityOf(&p.Spec).Node
	var terms []NodeTerm
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		for i := range required.NodeSelectorTerms {
			terms = append(terms, NodeTerm{&required.NodeSelectorTerms[i], schema.NodeAffinity.Home().Key(schema.RequiredKey, "nodeSelectorTerms").Index(i), true})
		}
	}
	preferred := affinity.PreferredDuringSchedulingIgnoredDuringExecution
	for i := range preferred {
		terms = append(terms, NodeTerm{&preferred[i].Preference, schema.NodeAffinity.Home().Key(schema.PreferredKey).Index(i).Key("preference"), false})
	}
	return terms
}

// PodAffinities gives the pod's affinity and anti-affinity, by role.
func (p *Pod) PodAffinities(yield func(schema.Role, corev1.PodAffinity) bool) {
	if affinity := schedule.AffinityOf(&p.Spec); yield(schema.PodAffinity, affinity.Towards) {
		yield(schema.PodAntiAffinity, affinity.Away)
	}
}

// PodTerms gives the terms of pod affinity and anti-affinity, then the spread constraints.
func (p *Pod) PodTerms() []PodTerm {
	var terms []PodTerm
	for role, affinity := range p.PodAffinities {
		required, preferred := affinity.RequiredDuringSchedulingIgnoredDuringExecution, affinity.PreferredDuringSchedulingIgnoredDuringExecution
		for i := range required {
			terms = append(terms, PodTerm{&required[i], role.Home().Key(schema.RequiredKey).Index(i), role, true})
		}
		for i := range preferred {
			terms = append(terms, PodTerm{&preferred[i].PodAffinityTerm, role.Home().Key(schema.PreferredKey).Index(i).Key("podAffinityTerm"), role, false})
		}
	}
	for i, c := range p.Spec.TopologySpreadConstraints {
		terms = append(terms, PodTerm{schedule.SpreadTerm(&c), schema.Spread.Home().Index(i), schema.Spread, c.WhenUnsatisfiable == corev1.DoNotSchedule})
	}
	return terms
}

// NodeRequirements gives all that the pod asks of a node's labels.
func (p *Pod) NodeRequirements() []Requirement {
	all := EntryRequirements(schema.NodeSelector.Home(), p.Spec.NodeSelector)
	for _, term := range p.NodeTerms() {
		all = append(all, term.Requirements()...)
	}
	return all
}

// Requirements gives the term's matchExpressions.
func (t NodeTerm) Requirements() []Requirement {
	all := make([]Requirement, len(t.MatchExpressions))
	for i, e := range t.MatchExpressions {
		all[i] = Requirement{t.Path.Key("matchExpressions").Index(i), e.Key, e.Operator, e.Values, t.Hard}
	}
	return all
}

// SelectorRequirements gives all that the pod asks of the labels of other pods and of namespaces.
func (p *Pod) SelectorRequirements() []Requirement {
	var all []Requirement
	for _, term := range p.PodTerms() {
		all = append(all, term.Requirements()...)
		all = append(all, term.NamespaceRequirements()...)
	}
	return all
}

// Requirements gives those of the term's labelSelector.
func (t PodTerm) Requirements() []Requirement {
	return requirementsOf(t.Path.Key("labelSelector"), t.LabelSelector)
}

// NamespaceRequirements gives those of the term's namespaceSelector.
func (t PodTerm) NamespaceRequirements() []Requirement {
	return requirementsOf(t.Path.Key("namespaceSelector"), t.NamespaceSelector)
}

func requirementsOf(path manifest.Path, selector *metav1.LabelSelector) []Requirement {
	if selector == nil {
		return nil
	}
	all := EntryRequirements(path.Key("matchLabels"), selector.MatchLabels)
	for i, e := range selector.MatchExpressions {
		all = append(all, Requirement{path.Key("matchExpressions").Index(i), e.Key, corev1.NodeSelectorOperator(e.Operator), e.Values, true})
	}
	return all
}

// EntryRequirements gives those of a mapping of labels, by key.
func EntryRequirements(path manifest.Path, entries map[string]string) []Requirement {
	if len(entries) == 0 {
		return nil
	}
	all := make([]Requirement, 0, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		all = append(all, Requirement{Path: path.Key(key), Key: key, Values: []string{entries[key]}, Hard: true})
	}
	return all
}
