package release

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// argoSources gives the path of each source of an Application. Argo CD ignores source when there are sources.
func argoSources(application *repo.Object) []manifest.Path {
	r := reader{Release: &Release{Object: application}}
	if sources := r.items(manifest.Keys("spec", "sources")); len(sources) > 0 {
		return sources
	}
	return []manifest.Path{manifest.Keys("spec", "source")}
}

// argo reads one source of an Application. It gives nil for one that is not a chart.
func (r *reader) argo(source manifest.Path) *Release {
	if !r.argoChart(source) {
		return nil
	}
	helm := source.Key("helm")
	r.Name = cmp.Or(r.text(helm.Key("releaseName")), r.Object.Name)
	r.Namespace = cmp.Or(r.text(helm.Key("namespace")), r.Object.Text("spec", "destination", "namespace"), r.opts.Namespace)
	r.KubeVersion = r.text(helm.Key("kubeVersion"))
	for _, at := range r.items(helm.Key("apiVersions")) {
		r.APIVersions = append(r.APIVersions, r.text(at))
	}

	for _, at := range r.items(helm.Key("valueFiles")) {
		r.argoValueFile(source, at, r.isSet(helm.Key("ignoreMissingValueFiles")))
	}
	r.expect(helm.Key("values"), manifest.String)
	// valuesObject replaces values: the two are not merged.
	if object := helm.Key("valuesObject"); manifest.TypeOf(r.node(object)) != manifest.Null {
		r.add(r.mapping(object)...)
	} else if r.text(helm.Key("values")) != "" {
		r.add(stringSource(r.Object, helm.Key("values"), layer.Embedded))
	}
	// Helm applies every --set before any --set-string.
	for _, form := range []layer.Form{layer.Set, layer.SetString} {
		for _, at := range r.items(helm.Key("parameters")) {
			if r.isSet(at.Key("forceString")) == (form == layer.SetString) {
				r.argoParameter(at, form)
			}
		}
	}
	for _, at := range r.items(helm.Key("fileParameters")) {
		r.add(unknownAt(r.text(at.Key("name"))))
	}
	return r.Release
}

func (r *reader) argoChart(source manifest.Path) bool {
	url, name, dir := r.text(source.Key("repoURL")), r.text(source.Key("chart")), r.text(source.Key("path"))
	version, hasHelm := r.text(source.Key("targetRevision")), r.node(source.Key("helm")) != nil
	r.Chart.At = source
	switch {
	case name != "":
		if !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		r.Chart.Name = path.Base(name)
		r.remote(url, name, version)
		return true
	case strings.HasPrefix(url, "oci://"):
		r.Chart.Name = path.Base(url)
		r.remote(strings.TrimSuffix(url, r.Chart.Name), r.Chart.Name, version)
		return hasHelm
	case dir != "":
		r.chartInGit(url, dir)
		return r.Chart.Dir != "" || hasHelm
	}
	return false
}

func (r *reader) argoValueFile(source, at manifest.Path, optional bool) {
	name, url := r.text(at), r.text(source.Key("repoURL"))
	fromRoot := strings.HasPrefix(name, "/")
	if ref, rest, _ := strings.Cut(name, "/"); strings.HasPrefix(ref, "$") {
		for _, other := range argoSources(r.Object) {
			if "$"+r.text(other.Key("ref")) == ref {
				name, url, fromRoot = rest, r.text(other.Key("repoURL")), true
			}
		}
	}
	switch {
	case strings.Contains(name, "://"):
		r.unseen(at, "values at a URL are not fetched")
	case strings.ContainsAny(name, "$*?["):
		r.unseen(at, "only Argo CD can tell which files %s names", name)
	case !fromRoot:
		r.chartFile(at, name, optional)
	default:
		if found, ok := r.repo.InRepository(r.Object.File(), url, name); ok {
			r.valuesFile(at, name, found, optional)
		} else if !optional {
			r.unseen(at, "%s is not in this repository", name)
		}
	}
}

// chartFile adds a values file whose path counts from the chart's folder.
func (r *reader) chartFile(at manifest.Path, name string, optional bool) {
	if r.Chart.Dir == "" {
		r.Values = append(r.Values, Values{InChart: name, Optional: optional})
	} else if path.Clean(name) != "values.yaml" || len(r.Values) > 0 {
		r.valuesFile(at, name, filepath.Join(r.Chart.Dir, name), optional)
	}
}

func (r *reader) argoParameter(at manifest.Path, form layer.Form) {
	name, value := r.text(at.Key("name")), r.text(at.Key("value"))
	if strings.Contains(value, "$ARGOCD_") || strings.Contains(value, "$KUBE_") {
		r.add(unknownAt(name))
		return
	}
	source := stringSource(r.Object, at.Key("value"), form)
	source.Key = name
	// Argo CD escapes commas, except in a {list}.
	if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList && strings.Contains(value, ",") {
		source.Text = []byte(strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value))
	}
	r.add(source)
}
