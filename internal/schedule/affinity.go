package schedule

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// Affinity is a pod's affinity with its absent parts empty. Affinity and anti-affinity have one shape.
type Affinity struct {
	Node          corev1.NodeAffinity
	Towards, Away corev1.PodAffinity
}

// AffinityOf reads a pod spec.
func AffinityOf(spec *corev1.PodSpec) Affinity {
	a := orZero(spec.Affinity)
	return Affinity{orZero(a.NodeAffinity), orZero(a.PodAffinity), corev1.PodAffinity(orZero(a.PodAntiAffinity))}
}

// SpreadTerm gives the fields that a spread constraint shares with a term of pod affinity.
func SpreadTerm(c *corev1.TopologySpreadConstraint) *corev1.PodAffinityTerm {
	return &corev1.PodAffinityTerm{LabelSelector: c.LabelSelector, TopologyKey: c.TopologyKey, MatchLabelKeys: c.MatchLabelKeys}
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}

func requiredAffinity(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	return AffinityOf(spec).Towards.RequiredDuringSchedulingIgnoredDuringExecution
}

func requiredAntiAffinity(spec *corev1.PodSpec) []corev1.PodAffinityTerm {
	return AffinityOf(spec).Away.RequiredDuringSchedulingIgnoredDuringExecution
}

func requiredNodeTerms(spec *corev1.PodSpec) []corev1.NodeSelectorTerm {
	return orZero(AffinityOf(spec).Node.RequiredDuringSchedulingIgnoredDuringExecution).NodeSelectorTerms
}

func preferredNodeTerms(spec *corev1.PodSpec) []corev1.PreferredSchedulingTerm {
	return AffinityOf(spec).Node.PreferredDuringSchedulingIgnoredDuringExecution
}

// requiredField leads from a pod spec to the required rules of a kind of affinity.
func requiredField(role schema.Role) manifest.Path { return role.Home().Key(schema.RequiredKey) }

func nodeTermsField() manifest.Path {
	return requiredField(schema.NodeAffinity).Key("nodeSelectorTerms")
}

func preferredNodesField() manifest.Path { return schema.NodeAffinity.Home().Key(schema.PreferredKey) }
