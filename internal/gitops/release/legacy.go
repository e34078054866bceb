package release

import (
	"cmp"
	"path"

	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// legacy reads a HelmRelease of Flux 1's Helm operator.
func (r *reader) legacy() *Release {
	spec := manifest.Keys("spec")
	own := cmp.Or(r.Object.Namespace, r.opts.Namespace, "default")
	r.Namespace = cmp.Or(r.text(spec.Key("targetNamespace")), own)
	prefix := own + "-"
	if r.Namespace != own {
		prefix += r.Namespace + "-"
	}
	r.Name = cmp.Or(r.text(spec.Key("releaseName")), prefix+r.Object.Name)

	r.Chart.At = spec.Key("chart")
	field := func(name string) string { return r.text(r.Chart.At.Key(name)) }
	if field("git") != "" {
		r.chartInGit(field("git"), field("path"))
	} else {
		r.Chart.Name = field("name")
		r.remote(field("repository"), field("name"), field("version"))
	}

	for _, at := range r.items(spec.Key("valueFileSecrets")) {
		r.legacyReference("Secret", at)
	}
	for _, at := range r.items(spec.Key("valuesFrom")) {
		r.legacyValuesFrom(at)
	}
	r.add(r.mapping(spec.Key("values"))...)
	return r.Release
}

func (r *reader) legacyValuesFrom(at manifest.Path) {
	switch configMap, secret, file := at.Key("configMapKeyRef"), at.Key("secretKeyRef"), at.Key("chartFileRef"); {
	case r.node(configMap) != nil:
		r.legacyReference("ConfigMap", configMap)
	case r.node(secret) != nil:
		r.legacyReference("Secret", secret)
	case r.node(file) != nil:
		r.chartFile(file, r.text(file.Key("path")), r.isSet(file.Key("optional")))
	default:
		r.unseen(at, "values at a URL are not fetched")
	}
}

func (r *reader) legacyReference(kind string, at manifest.Path) {
	r.add(r.referenced(reference{
		at: at, kind: kind, name: r.text(at.Key("name")), namespace: cmp.Or(r.text(at.Key("namespace")), r.Object.Namespace),
		key: r.text(at.Key("key")), optional: r.isSet(at.Key("optional")), form: layer.Embedded,
	})...)
}

func (r *reader) chartInGit(url, name string) {
	r.Chart.Name = path.Base(name)
	if dir, found := r.repo.InRepository(r.Object.File(), url, name); found && repo.IsChart(dir) {
		r.Chart.Dir = dir
	} else {
		r.Chart.Unknown = "its chart is in another Git repository"
	}
}
