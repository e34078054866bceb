package flux

import (
	"cmp"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/release"
)

// readLegacy reads a HelmRelease of Flux 1's Helm operator.
func (r reader) readLegacy() *release.Release {
	r.Installer = rendered.Installer{Helm: render.Helm3, ReadsFirstDocuments: true}
	spec := manifest.Keys("spec")
	own := cmp.Or(r.Object.Namespace, r.Options.Namespace, "default")
	r.Namespace = cmp.Or(r.Text(spec.Key("targetNamespace")), own)
	prefix := own + "-"
	if r.Namespace != own {
		prefix += r.Namespace + "-"
	}
	r.Name = cmp.Or(r.Text(spec.Key("releaseName")), prefix+r.Object.Name)

	r.Chart.At = spec.Key("chart")
	field := func(name string) string { return r.Text(r.Chart.At.Key(name)) }
	if field("git") != "" {
		r.ChartInGit(field("git"), field("path"))
	} else {
		r.Chart.Name = field("name")
		r.Remote(field("repository"), field("name"), field("version"))
	}

	for _, at := range r.Items(spec.Key("valueFileSecrets")) {
		r.legacyReference("Secret", at)
	}
	for _, at := range r.Items(spec.Key("valuesFrom")) {
		r.legacyValuesFrom(at)
	}
	r.Add(r.Mapping(spec.Key("values"))...)
	return r.Release
}

func (r reader) legacyValuesFrom(at manifest.Path) {
	switch configMap, secret, file := at.Key("configMapKeyRef"), at.Key("secretKeyRef"), at.Key("chartFileRef"); {
	case r.Node(configMap) != nil:
		r.legacyReference("ConfigMap", configMap)
	case r.Node(secret) != nil:
		r.legacyReference("Secret", secret)
	case r.Node(file) != nil:
		r.ChartFile(file, r.Text(file.Key("path")), r.IsSet(file.Key("optional")))
	default:
		r.Unseen(at, "values at a URL are not fetched")
	}
}

func (r reader) legacyReference(kind string, at manifest.Path) {
	r.Add(r.referenced(reference{
		at: at, kind: kind, name: r.Text(at.Key("name")), namespace: cmp.Or(r.Text(at.Key("namespace")), r.Object.Namespace),
		key: r.Text(at.Key("key")), optional: r.IsSet(at.Key("optional")), form: layer.Embedded,
	})...)
}
