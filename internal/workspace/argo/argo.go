// Package argo reads the Applications of Argo CD.
package argo

import (
	"cmp"
	"errors"
	"path"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
	"github.com/helm-affinity/helm-affinity/internal/workspace/release"
	"github.com/helm-affinity/helm-affinity/internal/workspace/repo"
)

type reader struct{ *release.Reader }

// Releases gives a release for each chart among the sources of an object, if it is an Application.
func Releases(scanned *repo.Repo, object *repo.Object, opts release.Options) (releases []*release.Release) {
	if object.Kind != "Application" || object.Group() != "argoproj.io" {
		return nil
	}
	begin := func() reader { return reader{release.NewReader(scanned, object, opts)} }
	for _, source := range begin().sources() {
		if r := begin(); r.readChart(source) {
			releases = append(releases, r.read(source))
		}
	}
	return releases
}

// sources gives the path of each source. Argo CD ignores source when there are sources.
func (r reader) sources() []manifest.Path {
	if sources := r.Items(manifest.Keys("spec", "sources")); len(sources) > 0 {
		return sources
	}
	return []manifest.Path{manifest.Keys("spec", "source")}
}

func (r reader) read(source manifest.Path) *release.Release {
	r.Installer = rendered.Installer{Helm: render.Helm4, RunsTemplate: true} // Since Argo CD 3.5.
	helm := source.Key("helm")
	r.Name = cmp.Or(r.Text(helm.Key("releaseName")), r.Object.Name)
	r.Namespace = cmp.Or(r.Text(helm.Key("namespace")), r.Object.Text("spec", "destination", "namespace"), r.Options.Namespace)
	r.KubeVersion = r.Text(helm.Key("kubeVersion"))
	for _, at := range r.Items(helm.Key("apiVersions")) {
		r.APIVersions = append(r.APIVersions, r.Text(at))
	}

	for _, at := range r.Items(helm.Key("valueFiles")) {
		r.readValueFile(source, at, r.IsSet(helm.Key("ignoreMissingValueFiles")))
	}
	r.Expect(helm.Key("values"), manifest.String)
	// valuesObject replaces values: the two are not merged.
	if object := helm.Key("valuesObject"); manifest.TypeOf(r.Node(object)) != manifest.Null {
		r.Add(r.Mapping(object)...)
	} else if r.Text(helm.Key("values")) != "" {
		r.Add(release.StringSource(r.Object, helm.Key("values"), layer.Embedded))
	}
	// Helm applies every --set before any --set-string.
	for _, form := range []layer.Form{layer.Set, layer.SetString} {
		for _, at := range r.Items(helm.Key("parameters")) {
			if r.IsSet(at.Key("forceString")) == (form == layer.SetString) {
				r.readParameter(at, form)
			}
		}
	}
	for _, at := range r.Items(helm.Key("fileParameters")) {
		r.Add(release.UnknownAt(r.Text(at.Key("name"))))
	}
	return r.Release
}

// readChart reports false for a source that is not a chart.
func (r reader) readChart(source manifest.Path) bool {
	url, name, dir := r.Text(source.Key("repoURL")), r.Text(source.Key("chart")), r.Text(source.Key("path"))
	version, hasHelm := r.Text(source.Key("targetRevision")), r.Node(source.Key("helm")) != nil
	r.Chart.At = source
	switch {
	case name != "":
		if !strings.Contains(url, "://") {
			url = "oci://" + url
		}
		r.Chart.Name = path.Base(name)
		r.Remote(url, name, version)
		return true
	case strings.HasPrefix(url, "oci://"):
		r.Chart.Name = path.Base(url)
		r.Remote(strings.TrimSuffix(url, r.Chart.Name), r.Chart.Name, version)
		return hasHelm
	case dir != "":
		r.ChartInGit(url, dir)
		return r.Chart.Dir != "" || hasHelm
	}
	return false
}

func (r reader) readValueFile(source, at manifest.Path, optional bool) {
	name, url := r.Text(at), r.Text(source.Key("repoURL"))
	fromRoot := strings.HasPrefix(name, "/")
	if ref, rest, _ := strings.Cut(name, "/"); strings.HasPrefix(ref, "$") {
		for _, other := range r.sources() {
			if "$"+r.Text(other.Key("ref")) == ref {
				name, url, fromRoot = rest, r.Text(other.Key("repoURL")), true
			}
		}
	}
	switch {
	case strings.Contains(name, "://"):
		r.Unseen(at, "values at a URL are not fetched")
	case strings.ContainsAny(name, "$*?["):
		r.Unseen(at, "only Argo CD can tell which files %s names", name)
	case !fromRoot:
		r.ChartFile(at, name, optional)
	default:
		if found, err := r.Repo.InRepository(r.Object.File(), url, name); err == nil {
			r.ValuesFile(at, name, found, optional)
		} else if errors.Is(err, files.ErrOutside) {
			r.Unseen(at, "%v", err)
		} else if !optional {
			r.Unseen(at, "%s is not in this repository", name)
		}
	}
}

func (r reader) readParameter(at manifest.Path, form layer.Form) {
	name, value := r.Text(at.Key("name")), r.Text(at.Key("value"))
	if strings.Contains(value, "$ARGOCD_") || strings.Contains(value, "$KUBE_") {
		r.Add(release.UnknownAt(name))
		return
	}
	source := release.StringSource(r.Object, at.Key("value"), form)
	source.Key = name
	// Argo CD escapes commas, except in a {list}.
	if isList := strings.HasPrefix(value, "{") && strings.HasSuffix(value, "}"); !isList && strings.Contains(value, ",") {
		source.Text = []byte(strings.NewReplacer(`\,`, `\,`, `,`, `\,`).Replace(value))
	}
	r.Add(source)
}
