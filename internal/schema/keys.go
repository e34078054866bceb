package schema

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// This file is the one vocabulary of scheduling keys.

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

// FindBlock gives the first role of a block that passes a test, or NoRole.
func FindBlock(test func(Role) bool) Role {
	for role := Affinity; role <= Spread; role++ {
		if test(role) {
			return role
		}
	}
	return NoRole
}

// RoleOfKey gives the block that Kubernetes keeps under a key, or NoRole.
func RoleOfKey(key string) Role { return FindBlock(func(r Role) bool { return r.Key() == key }) }

// IsBlockKey reports whether a key, in any letter case, is that of a block.
func IsBlockKey(key string) bool {
	return FindBlock(func(r Role) bool { return strings.EqualFold(key, r.Key()) }) != NoRole
}

// IsKindOfAffinity reports whether Kubernetes keeps a block under affinity.
func (r Role) IsKindOfAffinity() bool {
	return r == NodeAffinity || r == PodAffinity || r == PodAntiAffinity
}

// IsPodField reports whether Kubernetes keeps a block in the pod spec itself.
func (r Role) IsPodField() bool { return r.IsBlock() && !r.IsKindOfAffinity() }

// Home leads from a pod spec to the block of this role.
func (r Role) Home() manifest.Path {
	if r.IsKindOfAffinity() {
		return manifest.Keys(Affinity.Key(), r.Key())
	}
	return manifest.Keys(r.Key())
}

// PodField gives the field of a pod spec that a block of this role is, or is part of.
func (r Role) PodField() Role {
	if r.IsKindOfAffinity() {
		return Affinity
	}
	return r
}

// IsRuleListKey reports whether a key is RequiredKey or PreferredKey, however it is misspelt at its ends.
func IsRuleListKey(key string) bool {
	return strings.Contains(strings.ToLower(key), "duringscheduling")
}

// IsSchedulingKey reports whether a key, in any letter case, means scheduling wherever it stands.
func IsSchedulingKey(key string) bool {
	is := func(known string) bool { return strings.EqualFold(key, known) }
	return IsBlockKey(key) || is("nodeSelectorTerms") || is("podAffinityTerm") || is("topologyKey") || IsRuleListKey(key)
}

// MayNameBlock reports, without parsing, whether a text has the key of a block followed by one of the endings.
// The first letter is left out, since it is a capital in nodeAffinity or workerTolerations.
func MayNameBlock(text []byte, endings ...string) bool {
	return FindBlock(func(r Role) bool {
		return r.IsPodField() && slices.ContainsFunc(endings, func(ending string) bool { return bytes.Contains(text, []byte(r.Key()[1:]+ending)) })
	}) != NoRole
}

// IsHard reports whether a block in this role can keep a pod off a node.
func (r Role) IsHard(block *manifest.Node) bool {
	hard := r == NodeSelector && !manifest.IsEmpty(block)
	manifest.Walk(block, func(n *manifest.Node, path manifest.Path) {
		hard = hard || manifest.Text(n) == "DoNotSchedule" || path.LastKey() == RequiredKey && !manifest.IsEmpty(n)
	})
	return hard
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
