package render

import (
	"cmp"
	"errors"
	"fmt"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Helm is a major version of Helm. Zero says that it is not known, and renders as Helm3.
type Helm int

// The versions whose engines are linked.
const (
	Helm3 Helm = 3
	Helm4 Helm = 4
)

// Set reads the version as a user writes it.
func (h *Helm) Set(text string) error {
	switch text {
	case "3":
		*h = Helm3
	case "4":
		*h = Helm4
	default:
		return errors.New("give Helm's major version, 3 or 4")
	}
	return nil
}

// Helm gives the version that renders the chart.
func (c *Chart) Helm() Helm { return cmp.Or(c.helm, Helm3) }

// For gives a chart, as it was loaded, as a version of Helm reads and renders it.
func (c *Chart) For(helm Helm) (*Chart, error) {
	changed := *c
	if changed.helm = helm; helm != Helm4 || !hasSeparator(c.loaded) {
		return &changed, nil
	}
	changed.loaded = clone(c.loaded)
	if err := readEveryDocument(changed.loaded, c.replaced); err != nil {
		return nil, fmt.Errorf("load chart %s: %w", c, err)
	}
	return &changed, nil
}

// prepared is a release that one version of Helm is about to render.
type prepared struct {
	// chart is a private copy with its dependencies resolved. Its Templates may be changed before a render.
	chart *chart.Chart
	// values are what its templates see.
	values Values
	// render fails on a value that does not exist, if it is strict.
	render func(strict bool) (map[string]string, error)
	// split cuts what a template gave into documents.
	split func(text string) []string
}

func prepare(helm Helm, loaded *chart.Chart, values Values, install Install) (*prepared, error) {
	version, err := chartutil.ParseKubeVersion(install.KubeVersion)
	if err != nil {
		return nil, fmt.Errorf("invalid kube version %q: %w", install.KubeVersion, err)
	}
	if wanted := loaded.Metadata.KubeVersion; wanted != "" && !install.AssumedVersion && !chartutil.IsCompatibleRange(wanted, version.Version) {
		return nil, fmt.Errorf("chart requires kubeVersion: %s which is incompatible with Kubernetes %s", wanted, version.Version)
	}
	install.Name, install.Namespace = cmp.Or(install.Name, DefaultName), cmp.Or(install.Namespace, "default")
	if helm == Helm4 {
		return prepare4(loaded, values, install)
	}
	return prepare3(loaded, values, install)
}

// DefaultName is what `helm template` calls a release that has no name.
const DefaultName = "release-name"
