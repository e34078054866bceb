package check

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// nodeTerm is a required or preferred term of node affinity.
type nodeTerm struct {
	*corev1.NodeSelectorTerm
	path manifest.Path
	hard bool
}

// podTerm is a rule about other pods: a term of pod affinity or anti-affinity, or the same fields of a spread constraint.
type podTerm struct {
	*corev1.PodAffinityTerm
	path manifest.Path
	role schema.Role
	hard bool
}

// requirement is an item of matchExpressions, or an entry of matchLabels or nodeSelector.
type requirement struct {
	path manifest.Path
	key  string
	// operator is "" for an entry.
	operator corev1.NodeSelectorOperator
	values   []string
	hard     bool
}

func (r *requirement) isEntry() bool { return r.operator == "" }

func (r *requirement) keyPath() manifest.Path {
	if r.isEntry() {
		return r.path
	}
	return r.path.Key("key")
}

func (r *requirement) valuePath(index int) manifest.Path {
	if r.isEntry() {
		return r.path
	}
	return r.path.Key("values").Index(index)
}

func (p *pod) nodeAffinity() *corev1.NodeAffinity {
	if p.spec.Affinity == nil {
		return nil
	}
	return p.spec.Affinity.NodeAffinity
}

func (p *pod) nodeTerms() []nodeTerm {
	affinity := p.nodeAffinity()
	if affinity == nil {
		return nil
	}
	var terms []nodeTerm
	home := schema.NodeAffinity.Home()
	if required := affinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
		for i := range required.NodeSelectorTerms {
			terms = append(terms, nodeTerm{&required.NodeSelectorTerms[i], home.Key(schema.RequiredKey, "nodeSelectorTerms").Index(i), true})
		}
	}
	preferred := affinity.PreferredDuringSchedulingIgnoredDuringExecution
	for i := range preferred {
		terms = append(terms, nodeTerm{&preferred[i].Preference, home.Key(schema.PreferredKey).Index(i).Key("preference"), false})
	}
	return terms
}

// podAffinities gives the pod's affinity and anti-affinity, which have one shape, by role.
func (p *pod) podAffinities(yield func(schema.Role, *corev1.PodAffinity) bool) {
	affinity := p.spec.Affinity
	if affinity == nil || affinity.PodAffinity != nil && !yield(schema.PodAffinity, affinity.PodAffinity) {
		return
	}
	if affinity.PodAntiAffinity != nil {
		yield(schema.PodAntiAffinity, (*corev1.PodAffinity)(affinity.PodAntiAffinity))
	}
}

func (p *pod) podTerms() []podTerm {
	var terms []podTerm
	for role, affinity := range p.podAffinities {
		home := role.Home()
		required, preferred := affinity.RequiredDuringSchedulingIgnoredDuringExecution, affinity.PreferredDuringSchedulingIgnoredDuringExecution
		for i := range required {
			terms = append(terms, podTerm{&required[i], home.Key(schema.RequiredKey).Index(i), role, true})
		}
		for i := range preferred {
			terms = append(terms, podTerm{&preferred[i].PodAffinityTerm, home.Key(schema.PreferredKey).Index(i).Key("podAffinityTerm"), role, false})
		}
	}
	for i, c := range p.spec.TopologySpreadConstraints {
		term := &corev1.PodAffinityTerm{LabelSelector: c.LabelSelector, TopologyKey: c.TopologyKey, MatchLabelKeys: c.MatchLabelKeys}
		terms = append(terms, podTerm{term, schema.Spread.Home().Index(i), schema.Spread, c.WhenUnsatisfiable == corev1.DoNotSchedule})
	}
	return terms
}

// nodeRequirements gives all that the pod asks of a node's labels.
func (p *pod) nodeRequirements() []requirement {
	all := entryRequirements(schema.NodeSelector.Home(), p.spec.NodeSelector)
	for _, term := range p.nodeTerms() {
		for i, e := range term.MatchExpressions {
			all = append(all, requirement{term.path.Key("matchExpressions").Index(i), e.Key, e.Operator, e.Values, term.hard})
		}
	}
	return all
}

// selectorRequirements gives all that the pod asks of the labels of other pods and of namespaces.
func (p *pod) selectorRequirements() []requirement {
	var all []requirement
	for _, term := range p.podTerms() {
		all = append(all, term.requirements()...)
		all = append(all, requirementsOf(term.path.Key("namespaceSelector"), term.NamespaceSelector)...)
	}
	return all
}

func (t podTerm) requirements() []requirement {
	return requirementsOf(t.path.Key("labelSelector"), t.LabelSelector)
}

func requirementsOf(path manifest.Path, selector *metav1.LabelSelector) []requirement {
	if selector == nil {
		return nil
	}
	all := entryRequirements(path.Key("matchLabels"), selector.MatchLabels)
	for i, e := range selector.MatchExpressions {
		all = append(all, requirement{path.Key("matchExpressions").Index(i), e.Key, corev1.NodeSelectorOperator(e.Operator), e.Values, true})
	}
	return all
}

func entryRequirements(path manifest.Path, entries map[string]string) []requirement {
	if len(entries) == 0 {
		return nil
	}
	all := make([]requirement, 0, len(entries))
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		all = append(all, requirement{path: path.Key(key), key: key, values: []string{entries[key]}, hard: true})
	}
	return all
}
