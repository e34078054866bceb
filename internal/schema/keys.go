package schema

import "maps"

// The keys of the two lists of rules in each kind of affinity.
const (
	RequiredKey  = "requiredDuringSchedulingIgnoredDuringExecution"
	PreferredKey = "preferredDuringSchedulingIgnoredDuringExecution"
)

// Key gives the key under which a pod spec, or its affinity, keeps a block of this role. Other roles have none.
func (r Role) Key() string {
	switch r {
	case Affinity:
		return "affinity"
	case NodeAffinity:
		return "nodeAffinity"
	case PodAffinity:
		return "podAffinity"
	case PodAntiAffinity:
		return "podAntiAffinity"
	case NodeSelector:
		return "nodeSelector"
	case Tolerations:
		return "tolerations"
	case Spread:
		return "topologySpreadConstraints"
	default:
		return ""
	}
}

// Corridor gives an object of which only scheduling is known: it has the given fields, no other
// scheduling key belongs in it, and the rest is unchecked.
func Corridor(fields map[string]*Type) *Type {
	t := &Type{Kind: Object, Open: true, Fields: map[string]*Type{RequiredKey: nil, PreferredKey: nil}}
	for role := Affinity; role <= Spread; role++ {
		t.Fields[role.Key()] = nil
	}
	maps.Copy(t.Fields, fields)
	return t
}
