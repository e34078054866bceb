package release

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/gitops/kustomize"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// flux reads a HelmRelease of helm.toolkit.fluxcd.io.
func (r *reader) flux() *Release {
	spec := manifest.Keys("spec")
	target := r.text(spec.Key("targetNamespace"))
	r.Namespace = cmp.Or(target, r.Object.Namespace, r.opts.Namespace)
	r.Name = cmp.Or(r.text(spec.Key("releaseName")), shorten(strings.TrimPrefix(target+"-"+r.Object.Name, "-")))
	r.fluxChart()
	r.fluxValues()
	r.Patchable = true
	for _, renderer := range r.items(spec.Key("postRenderers")) {
		if patches := kustomize.FluxPatches(r.node(renderer.Key("kustomize"))); len(patches) > 0 {
			r.PostRenderers = append(r.PostRenderers, patches)
		}
	}
	return r.Release
}

// shorten fits a release name into Helm's limit, as helm-controller does.
func shorten(name string) string {
	const limit, kept, hashBytes = 53, 40, 6
	if len(name) <= limit || setting.IsUnknown(name) {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", name[:kept], sum[:hashBytes])
}

// fluxValues follows ChartValuesFromReferences in fluxcd/pkg, not the manual: the inline values
// are merged before each targetPath, and once more at the end.
func (r *reader) fluxValues() {
	inline := r.mapping(manifest.Keys("spec", "values"))
	references := manifest.Keys("spec", "valuesFrom")
	r.expect(references, manifest.List)
	for _, at := range r.items(references) {
		ref := reference{
			at: at, kind: r.text(at.Key("kind")), name: r.text(at.Key("name")), namespace: r.Object.Namespace,
			key: r.text(at.Key("valuesKey")), optional: r.isSet(at.Key("optional")),
			form: layer.Embedded, targetPath: r.text(at.Key("targetPath")),
		}
		if ref.targetPath != "" {
			ref.form = layer.TargetPath
			if r.isSet(at.Key("literal")) {
				ref.form = layer.SetLiteral
			}
		}
		sources := r.referenced(ref)
		if ref.targetPath != "" && len(sources) > 0 {
			r.add(inline...)
		}
		r.add(sources...)
	}
	r.add(inline...)
}

func (r *reader) fluxChart() {
	r.Chart.At = manifest.Keys("spec", "chartRef")
	ref := r.node(r.Chart.At)
	if ref == nil {
		r.Chart.At = manifest.Keys("spec", "chart")
		r.chartSpec(r.Object, r.node(r.Chart.At.Key("spec")))
		return
	}
	switch source := r.repo.Referenced(r.Object, ref); {
	case source != nil && source.Kind == "HelmChart":
		r.chartSpec(source, manifest.Get(source.Node, "spec"))
	case source != nil && source.Kind == "OCIRepository":
		r.ociChart(source)
	default:
		r.chartInSource(r.Object, ref, "")
	}
}

// chartSpec reads the spec of a HelmChart, or its template in a HelmRelease.
func (r *reader) chartSpec(owner *repo.Object, spec *manifest.Node) {
	name, sourceRef := manifest.Text(manifest.Get(spec, "chart")), manifest.Get(spec, "sourceRef")
	r.Chart.Name = path.Base(name)
	inHelmRepository := manifest.Text(manifest.Get(sourceRef, "kind")) == "HelmRepository"
	switch source := r.repo.Referenced(owner, sourceRef); {
	case name == "":
		r.Chart.Unknown = "it names no chart"
	case !inHelmRepository:
		r.chartInSource(owner, sourceRef, name)
	case source == nil:
		r.Chart.Unknown = describe(sourceRef) + " is not among the checked files"
	default:
		r.remote(source.Text("spec", "url"), name, manifest.Text(manifest.Get(spec, "version")))
		r.allowPlainHTTP(source)
	}

	files := manifest.Items(manifest.Get(spec, "valuesFiles"))
	if file := manifest.Get(spec, "valuesFile"); file != nil {
		files = append([]*manifest.Node{file}, files...)
	}
	optional := isTrue(manifest.Get(spec, "ignoreMissingValuesFiles"))
	for i, item := range files {
		// In a Git repository or a bucket, the paths count from its root and not from the chart.
		file := path.Clean(manifest.Text(item))
		inChart, prefix := file, path.Clean(name)+"/"
		if !inHelmRepository {
			inChart = strings.TrimPrefix(file, prefix)
		}
		if i == 0 {
			if r.Chart.NoDefaults = inChart != "values.yaml"; !r.Chart.NoDefaults {
				continue
			}
		}
		if r.Chart.Dir == "" {
			r.Values = append(r.Values, Values{InChart: inChart, Optional: optional})
		} else {
			found, _ := r.repo.InSource(owner, sourceRef, file)
			r.valuesFile(r.Chart.At, file, found, optional)
		}
	}
}

func (r *reader) chartInSource(owner *repo.Object, sourceRef *manifest.Node, name string) {
	dir, found := r.repo.InSource(owner, sourceRef, name)
	switch {
	case found && (repo.IsChart(dir) || strings.HasSuffix(dir, ".tgz")):
		r.Chart.Dir = dir
	case name == "":
		r.Chart.Unknown = describe(sourceRef) + " is not among the checked files"
	default:
		r.Chart.Unknown = fmt.Sprintf("%s of %s is not in this repository", name, describe(sourceRef))
	}
}

func (r *reader) ociChart(source *repo.Object) {
	url, ref := strings.TrimSuffix(source.Text("spec", "url"), "/"), func(name string) string { return source.Text("spec", "ref", name) }
	r.Chart.Name = path.Base(url)
	name, version := r.Chart.Name, cmp.Or(ref("semver"), ref("tag"))
	if digest := ref("digest"); digest != "" {
		name, version = name+"@"+digest, ""
	} else if version == "latest" {
		version = ""
	}
	// A tag cannot hold the "+" of a version, so Helm writes "_" for it.
	r.remote(strings.TrimSuffix(url, r.Chart.Name), name, strings.ReplaceAll(version, "_", "+"))
	r.allowPlainHTTP(source)
}

func (r *reader) allowPlainHTTP(source *repo.Object) {
	if isTrue(manifest.Get(source.Node, "spec", "insecure")) {
		r.Chart.Remote.Flags = []string{"--plain-http"}
	}
}

// remote names a chart in a Helm repository or an OCI registry.
func (r *reader) remote(url, name, version string) {
	switch scheme, _, _ := strings.Cut(url, "://"); {
	case setting.IsUnknown(url + name + version):
		r.Chart.Unknown = "its address or version is set in the cluster"
	case scheme == "oci":
		r.Chart.Remote = render.Reference{Chart: strings.TrimSuffix(url, "/") + "/" + name, Version: version}
	case (scheme == "http" || scheme == "https") && !strings.Contains(name, ":"):
		r.Chart.Remote = render.Reference{Chart: name, Repo: url, Version: version}
	default:
		// For any other scheme Helm would run a downloader plugin.
		r.Chart.Unknown = "its repository has no http, https or oci address"
	}
}

func describe(ref *manifest.Node) string {
	return manifest.Text(manifest.Get(ref, "kind")) + " " + manifest.Text(manifest.Get(ref, "name"))
}
