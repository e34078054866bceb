package crd

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// assignRole marks a freshly converted field that has the shape of a Kubernetes scheduling block.
func assignRole(key string, t *schema.Type) {
	t.Role = roleByShape(key, t)
	// An affinity has no rules of its own, and its fields were tightened as they were converted.
	if t.Role.IsBlock() && t.Role != schema.Affinity {
		tighten(t, schema.Block(t.Role))
	}
}

func roleByShape(key string, t *schema.Type) schema.Role {
	switch {
	case isAffinity(key, t):
		return schema.Affinity
	case holdsRules(t, "nodeSelectorTerms", "preference"):
		return schema.NodeAffinity
	case holdsRules(t, "topologyKey", "podAffinityTerm"):
		return podRole(key)
	case key == schema.NodeSelector.Key() && t.Kind == schema.Map && t.Elem.Kind == schema.String:
		return schema.NodeSelector
	case key == schema.Tolerations.Key() && t.Kind == schema.List && hasFields(t, "key", "operator", "value", "effect"):
		return schema.Tolerations
	case t.Kind == schema.List && hasFields(t, "maxSkew", "topologyKey", "whenUnsatisfiable"):
		return schema.Spread
	default:
		return schema.NoRole
	}
}

func isAffinity(key string, t *schema.Type) bool {
	for name, field := range t.Fields {
		if field.Role.Key() != name || !field.Role.IsKindOfAffinity() {
			return false
		}
	}
	return len(t.Fields) > 1 || len(t.Fields) == 1 && key == schema.Affinity.Key()
}

// holdsRules reports whether t has only the required and the preferred rules, and these have the given fields.
func holdsRules(t *schema.Type, inRequired, inPreferred string) bool {
	for name, field := range t.Fields {
		required := name == schema.RequiredKey && hasFields(field, inRequired)
		preferred := name == schema.PreferredKey && hasFields(field, inPreferred)
		if !required && !preferred {
			return false
		}
	}
	return len(t.Fields) > 0
}

// hasFields looks at an object, or at the items of a list.
func hasFields(t *schema.Type, names ...string) bool {
	if t.Kind == schema.List {
		t = t.Elem
	}
	return !slices.ContainsFunc(names, func(name string) bool { return t.Fields[name] == nil })
}

// podRole tells pod affinity from anti-affinity, which have one shape, by a key such as additionalPodAntiAffinity.
func podRole(key string) schema.Role {
	if strings.Contains(strings.ToLower(key), "anti") {
		return schema.PodAntiAffinity
	}
	return schema.PodAffinity
}

// tighten adds the enums and required fields that Kubernetes has and the CRD lacks. The server
// then accepts the resource and refuses the operator's pods, so what is added is marked Assumed.
func tighten(t, kubernetes *schema.Type) {
	if t == nil || kubernetes == nil || t.Kind != kubernetes.Kind {
		return
	}
	if t.Enum == nil && kubernetes.Enum != nil {
		t.Enum, t.Assumed = kubernetes.Enum, true
	}
	for _, name := range kubernetes.Required {
		// A field that takes a null may have a default.
		if field := t.Fields[name]; field != nil && field.RejectsNull && !slices.Contains(t.Required, name) {
			t.Required, t.Assumed = append(t.Required, name), true
		}
	}
	tighten(t.Elem, kubernetes.Elem)
	for name, field := range t.Fields {
		tighten(field, kubernetes.Fields[name])
	}
}
