package crd

import (
	"maps"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// TypeOf gives the type to hold one custom resource to. It starts from the CRD's schema, which may be nil,
// and adds Assumed types for the scheduling fields that this leaves unchecked. It is nil if nothing is known.
func TypeOf(root *manifest.Node, s *Schema) *schema.Type {
	apiVersion := text(root, "apiVersion")
	t := operatorType(apiVersion, text(root, "kind"))
	if s != nil {
		t = overlay(s.root, t)
	}
	if holdsPatterns(apiVersion) {
		return t
	}
	return graft(place{}, []*manifest.Node{root}, t)
}

// place is the last two keys on the way to a value.
type place struct{ parent, key string }

// graft gives t, or a copy of it with the recognised blocks below. One type serves all items of a
// list, so values holds what each item has at this place. A nil t is a place of which nothing is known.
func graft(at place, values []*manifest.Node, t *schema.Type) *schema.Type {
	values = slices.DeleteFunc(values, isNull)
	if len(values) == 0 || t != nil && t.Role.IsBlock() {
		return t
	}
	if !isUnchecked(t) {
		return graftBelow(at, values, t)
	}
	if IsOpaque(at.key) {
		return t
	}
	if known := recognise(at, values); known != nil {
		known = replacing(t, known)
		// A CRD that asks for an object rules out a string in its place.
		known.Guessed = t == nil || t.Kind == schema.Any || !slices.ContainsFunc(values, isString)
		return known
	}
	shell := t
	if t == nil || t.Kind == schema.Any {
		shell = shellOf(values)
	}
	if grafted := graftBelow(at, values, shell); grafted != shell {
		return grafted
	}
	return t
}

// shellOf gives a type that all the values fit and that checks nothing.
func shellOf(values []*manifest.Node) *schema.Type {
	switch {
	case all(values, isMapping):
		return &schema.Type{Kind: schema.Object, Open: true}
	case all(values, func(n *manifest.Node) bool { return manifest.TypeOf(n) == manifest.List }):
		return &schema.Type{Kind: schema.List}
	default:
		return &schema.Type{}
	}
}

func graftBelow(at place, values []*manifest.Node, t *schema.Type) *schema.Type {
	if t.Kind == schema.Object {
		return graftFields(at, values, t)
	}
	if t.Kind != schema.List && t.Kind != schema.Map {
		return t
	}
	var elems []*manifest.Node
	for _, value := range values {
		elems = append(elems, manifest.Items(value)...)
		for _, entry := range manifest.Entries(value) {
			elems = append(elems, entry.Value)
		}
	}
	elem := graft(place{parent: at.key}, elems, t.Elem)
	if elem == t.Elem {
		return t
	}
	grafted := *t
	grafted.Elem = elem
	return &grafted
}

func graftFields(at place, values []*manifest.Node, t *schema.Type) *schema.Type {
	children, affinity := map[string][]*manifest.Node{}, schema.Affinity.Key()
	for _, value := range values {
		for _, entry := range everyCopy(value) {
			children[entry.Name] = append(children[entry.Name], entry.Value)
		}
	}
	emptyAffinity := isUnchecked(t) && len(children[affinity]) > 0 && all(children[affinity], isNull)
	changes := map[string]*schema.Type{}
	for key, nodes := range children {
		field, named := t.Fields[key]
		if field == nil && (named || !t.Open) {
			continue
		}
		known := field
		if field == nil && isCorridor(t) {
			known = deadEnd(key, nodes)
		}
		switch grafted := graft(place{at.key, key}, nodes, known); {
		case grafted == field:
		case emptyAffinity && schema.RoleOfKey(key).IsKindOfAffinity():
			// The children of an affinity, printed beside it.
			changes[key], changes[affinity] = nil, assumed(schema.Block(schema.Affinity))
			changes[affinity].Guessed = true
		default:
			changes[key] = grafted
		}
	}
	if len(changes) == 0 {
		return t
	}
	grafted := *t
	grafted.Assumed = t.Assumed || emptyAffinity
	grafted.Fields = make(map[string]*schema.Type, len(t.Fields)+len(changes))
	maps.Copy(grafted.Fields, t.Fields)
	maps.Copy(grafted.Fields, changes)
	return &grafted
}

func isCorridor(t *schema.Type) bool {
	_, named := t.Fields[schema.RequiredKey]
	return named && t.Open
}

// deadEnd gives a corridor for a key that leads to the pod in other kinds but not in this one, or nil.
// Any other unknown key may be a new component of the operator, with scheduling fields of its own.
func deadEnd(key string, values []*manifest.Node) *schema.Type {
	switch strings.ToLower(key) {
	case "spec", "template", "pod", "podspec", "podtemplate", "podset", "deployment", "statefulset":
		if all(values, isMapping) {
			return schema.Corridor(nil)
		}
	case "containers", "initcontainers":
		if all(values, isListOfMappings) {
			return &schema.Type{Kind: schema.List, Elem: schema.Corridor(nil)}
		}
	}
	return nil
}

func isUnchecked(t *schema.Type) bool {
	return t == nil || t.Kind == schema.Any || t.Kind == schema.Object && t.Open && len(t.Fields) == 0
}

func assumed(t *schema.Type) *schema.Type {
	marked := *t
	marked.Assumed = true
	return &marked
}

// replacing gives the type to assume in place of an unchecked one.
func replacing(unchecked, known *schema.Type) *schema.Type {
	t := assumed(known)
	t.RejectsNull = unchecked != nil && unchecked.RejectsNull
	return t
}

// holdsPatterns reports whether a group's resources hold patterns, patches or templates of
// other objects. What looks like affinity in them need not be whole or valid.
func holdsPatterns(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return slices.ContainsFunc([]string{
		"kyverno.io", "gatekeeper.sh", "kubewarden.io", "crossplane.io", "kro.run", "oam.dev",
		"template.openshift.io", "policy.open-cluster-management.io", "kustomize.config.k8s.io",
	}, func(domain string) bool { return group == domain || strings.HasSuffix(group, "."+domain) })
}

// IsOpaque reports whether a key holds a chart's values or a patch, which only their target can judge.
func IsOpaque(key string) bool {
	key = strings.ToLower(key)
	return strings.HasPrefix(key, "values") || strings.HasSuffix(key, "values") || strings.Contains(key, "patch") || key == "helm"
}

func all(nodes []*manifest.Node, test func(*manifest.Node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *manifest.Node) bool { return !test(n) })
}

func isNull(n *manifest.Node) bool { return manifest.TypeOf(n) == manifest.Null }

func isString(n *manifest.Node) bool { return manifest.TypeOf(n) == manifest.String }

func isMapping(n *manifest.Node) bool { return manifest.TypeOf(n) == manifest.Mapping }

func isListOfMappings(n *manifest.Node) bool {
	return manifest.TypeOf(n) == manifest.List && all(manifest.Items(n), isMapping)
}
