package crd

import (
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// CarriesValues reports whether a kind holds a chart's values or patches, which only their target can judge.
func CarriesValues(apiVersion, kind string) bool {
	switch group, _, _ := strings.Cut(apiVersion, "/"); group {
	case "helm.toolkit.fluxcd.io", "helm.fluxcd.io", "flux.weave.works", "kustomize.toolkit.fluxcd.io":
		return true
	case "argoproj.io":
		return kind == "Application" || kind == "ApplicationSet"
	}
	return false
}

// ReleaseType gives a type for a kind that CarriesValues. It leaves the values unchecked, and sees only that they
// are a mapping in the right place, and that no rule has slipped out of them. holdsRule tells such an entry.
func ReleaseType(root *manifest.Node, holdsRule func(manifest.Entry) bool) *schema.Type {
	var t *schema.Type
	switch text(root, "kind") {
	case "HelmRelease":
		spec := valuesHolder("values", []*manifest.Node{manifest.Get(root, "spec")}, holdsRule)
		strayValues := open(map[string]*schema.Type{"values": nil})
		spec.Fields["chart"] = open(map[string]*schema.Type{"values": nil, "spec": strayValues})
		t = open(map[string]*schema.Type{"values": nil, "spec": spec})
	case "Application":
		helms := []*manifest.Node{manifest.Get(root, "spec", "source", "helm")}
		for _, source := range manifest.Items(manifest.Get(root, "spec", "sources")) {
			helms = append(helms, manifest.Get(source, "helm"))
		}
		source := open(map[string]*schema.Type{"helm": valuesHolder("valuesObject", helms, holdsRule)})
		t = open(map[string]*schema.Type{"spec": open(map[string]*schema.Type{"source": source, "sources": {Kind: schema.List, Elem: source}})})
	default:
		return nil
	}
	t.Assumed = true
	return t
}

// valuesHolder gives the type of the mappings that keep values under a key.
func valuesHolder(key string, mappings []*manifest.Node, holdsRule func(manifest.Entry) bool) *schema.Type {
	values := open(map[string]*schema.Type{})
	holder := open(map[string]*schema.Type{key: values})
	for _, mapping := range mappings {
		for _, e := range manifest.Entries(mapping) {
			// A post-renderer's patch may hold a rule too.
			if !strings.HasPrefix(e.Name, "values") && e.Name != "postRenderers" && e.Name != "chart" && holdsRule(e) {
				holder.Fields[e.Name], values.Fields[e.Name] = nil, &schema.Type{}
			}
		}
	}
	return holder
}

func open(fields map[string]*schema.Type) *schema.Type {
	return &schema.Type{Kind: schema.Object, Open: true, Fields: fields}
}
