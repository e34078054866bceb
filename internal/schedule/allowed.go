package schedule

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// AllowedNodes are those that a pod's nodeSelector and required node affinity accept, on any cluster.
// Where the rules accept no node, which Prove reports, each method reports false.
type AllowedNodes struct{ choices nodeChoices }

// NodesAllowed reads a pod spec.
func NodesAllowed(spec *corev1.PodSpec) AllowedNodes {
	choices, _ := proveNodeRules(spec)
	return AllowedNodes{choices}
}

// AllHave reports whether every one of the nodes has a label.
func (a AllowedNodes) AllHave(key, value string) bool {
	return a.always(func(choice conditions) bool { return choice.implies(conditions{equals(key, value)}) })
}

// Exclude reports whether none of the nodes can have all of some labels.
func (a AllowedNodes) Exclude(labels map[string]string) bool {
	wanted := selectorConditions(&corev1.PodSpec{NodeSelector: labels})
	return a.always(func(choice conditions) bool { return slices.Concat(choice, wanted).contradiction() != "" })
}

// AreNamed reports whether the rules list the nodes by their names.
func (a AllowedNodes) AreNamed() bool {
	count, bounded := a.choices.domains(corev1.LabelHostname)
	return bounded && count > 0
}

func (a AllowedNodes) always(holds func(conditions) bool) bool {
	return len(a.choices) > 0 && !slices.ContainsFunc(a.choices, func(choice conditions) bool { return !holds(choice) })
}

// Covers reports whether some tolerations tolerate every taint that another does, for however long.
func Covers(tolerations []corev1.Toleration, other corev1.Toleration) bool {
	if other.Operator == corev1.TolerationOpExists {
		tolerations = slices.DeleteFunc(slices.Clone(tolerations), func(t corev1.Toleration) bool { return t.Operator != corev1.TolerationOpExists })
	}
	effects := []corev1.TaintEffect{other.Effect}
	if other.Effect == "" {
		effects = []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}
	}
	return !slices.ContainsFunc(effects, func(effect corev1.TaintEffect) bool {
		return !tolerates(tolerations, &corev1.Taint{Key: other.Key, Value: other.Value, Effect: effect})
	})
}
