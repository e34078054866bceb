// Package release turns Flux HelmReleases and Argo CD Applications into what Helm is given:
// a name, a chart and an ordered list of values.
package release

import (
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check/shape"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/gitops/kustomize"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Release is one installation of a chart.
type Release struct {
	// Object is the HelmRelease or the Application.
	Object          *repo.Object
	Name, Namespace string
	Chart           Chart
	// Values come lowest priority first.
	Values []Values
	// PostRenderers run in order. Patchable is set if the object's API has them.
	PostRenderers [][]kustomize.Patch
	Patchable     bool
	KubeVersion   string
	APIVersions   []string

	// Incomplete is set when some of the values could not be seen.
	Incomplete bool
	// Findings say which.
	Findings []finding.Finding
}

// Chart says where a release has its chart from: Dir, Remote, or nowhere that is known.
type Chart struct {
	// Name is the last part of the chart's name, path or URL.
	Name string
	// At is the path in the release's object that names the chart.
	At manifest.Path
	// Dir is a folder or an archive in the repository.
	Dir    string
	Remote render.Reference
	// Unknown says why there is neither.
	Unknown string
	// NoDefaults is set when the first of the values replace the chart's values.yaml.
	NoDefaults bool
}

// Values is one source of a release's values.
type Values struct {
	layer.Source
	// InChart, if set, names the file of the chart that stands in for Source.
	InChart  string
	Optional bool
}

// Options steer the reading of releases.
type Options struct {
	// Namespace is that of objects that name none.
	Namespace string
	// APIVersions are known to every release.
	APIVersions []string
	// Whole is set when a folder was scanned, so that an object not found is likely not to exist.
	Whole bool
}

// All gives the releases of a repository, in the order of the scan. One that several clusters
// install with the same values stands once.
func All(r *repo.Repo, opts Options) []*Release {
	var releases []*Release
	alike := map[*repo.Document][]*Release{}
	for _, object := range r.Objects {
		for _, release := range read(r, object, opts) {
			document := object.Origins[0].Document
			if !slices.ContainsFunc(alike[document], release.equals) {
				alike[document] = append(alike[document], release)
				releases = append(releases, release)
			}
		}
	}
	return releases
}

func read(r *repo.Repo, object *repo.Object, opts Options) []*Release {
	start := func() *reader {
		release := &Release{Object: object, APIVersions: slices.Clone(opts.APIVersions), Incomplete: object.Partial}
		return &reader{Release: release, repo: r, opts: opts}
	}
	switch object.Group() + "/" + object.Kind {
	case "helm.toolkit.fluxcd.io/HelmRelease":
		return []*Release{start().flux()}
	case "helm.fluxcd.io/HelmRelease", "flux.weave.works/HelmRelease":
		return []*Release{start().legacy()}
	case "argoproj.io/Application":
		var releases []*Release
		for _, source := range argoSources(object) {
			if release := start().argo(source); release != nil {
				releases = append(releases, release)
			}
		}
		return releases
	}
	return nil
}

func (r *Release) equals(other *Release) bool {
	return manifest.Equal(r.Object.Node, other.Object.Node) && slices.Equal(r.Chart.At, other.Chart.At) &&
		r.Chart.Dir == other.Chart.Dir && fmt.Sprint(r.Chart.Remote.Chart, r.Chart.Remote.Repo, r.Chart.Remote.Version) ==
		fmt.Sprint(other.Chart.Remote.Chart, other.Chart.Remote.Repo, other.Chart.Remote.Version) &&
		slices.EqualFunc(r.Values, other.Values, func(a, b Values) bool {
			return a.Document == b.Document && string(a.Text) == string(b.Text)
		})
}

// reader fills in one release.
type reader struct {
	*Release
	repo *repo.Repo
	opts Options
	// noted holds what was unseen so far. Each is told once, at its first reference.
	noted []string
}

func (r *reader) node(path manifest.Path) *manifest.Node {
	_, value := manifest.At(r.Object.Node, path)
	return value
}

func (r *reader) text(path manifest.Path) string { return manifest.Text(r.node(path)) }

func (r *reader) isSet(path manifest.Path) bool { return isTrue(r.node(path)) }

func isTrue(node *manifest.Node) bool { return manifest.Value(node) == true }

// items gives the path of each item of a list.
func (r *reader) items(list manifest.Path) []manifest.Path {
	paths := make([]manifest.Path, len(manifest.Items(r.node(list))))
	for i := range paths {
		paths[i] = list.Index(i)
	}
	return paths
}

func (r *reader) add(sources ...layer.Source) {
	for _, source := range sources {
		r.Values = append(r.Values, Values{Source: source})
	}
}

// unseen notes values that exist, or may exist, where a check cannot read them.
func (r *reader) unseen(at manifest.Path, format string, args ...any) {
	r.Incomplete = true
	message := fmt.Sprintf(format, args...) + ", so the check of " + r.Object.String() + " is partial"
	if !slices.Contains(r.noted, message) {
		r.noted, r.Findings = append(r.noted, message), append(r.Findings, r.Object.Finding(repo.PartialCheckRule(), at, finding.Finding{Message: message}))
	}
}

// expect reports a source of values whose type the API server refuses.
func (r *reader) expect(at manifest.Path, want manifest.Type) {
	got := manifest.TypeOf(r.node(at))
	if got == want || got == manifest.Null || setting.IsUnknown(r.text(at)) {
		return
	}
	r.Incomplete = true
	r.Findings = append(r.Findings, r.Object.Finding(shape.WrongTypeRule(), at, finding.Finding{
		Message: fmt.Sprintf("%s is %s, but must be %s", at.LastKey(), got, want),
		Effect:  "The API server rejects " + r.Object.String() + ".",
	}))
}

// missing reports values that the release cannot be installed without.
func (r *reader) missing(at manifest.Path, severity finding.Severity, message, advice string) {
	r.Incomplete = true
	r.Findings = append(r.Findings, r.Object.Finding(MissingValuesRule(), at, finding.Finding{
		Severity: severity, Message: message, Advice: advice,
		Effect: r.Object.String() + " is not installed or upgraded without these values.",
	}))
}
