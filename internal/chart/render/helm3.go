package render

import (
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

func prepare3(loaded *chart.Chart, values Values, install Install) (*prepared, error) {
	version, err := chartutil.ParseKubeVersion(install.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, install.apiVersions(capabilities.APIVersions)

	resolved := clone(loaded)
	if err := chartutil.ProcessDependenciesWithMerge(resolved, values); err != nil {
		return nil, err
	}
	options := chartutil.ReleaseOptions{Name: install.Name, Namespace: install.Namespace, Revision: install.revision(), IsInstall: !install.IsUpgrade, IsUpgrade: install.IsUpgrade}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(resolved, values, options, capabilities, true)
	effective, _ := top["Values"].(chartutil.Values)
	return &prepared{chart: resolved, values: effective, split: split3, render: func(strict bool) (map[string]string, error) {
		return engine.Engine{Strict: strict}.Render(resolved, top)
	}}, err
}

// split3 cuts where releaseutil.SplitManifests does, whose regular expression takes up to a fifth of a render.
func split3(text string) []string {
	const space = " \t\n\f\r"
	var documents []string
	for rest := strings.TrimPrefix(strings.TrimSpace(text), "---"); rest != ""; {
		var document string
		// Helm takes the space after a separator as part of it, so the second of two in a row does not count.
		document, rest, _ = strings.Cut(strings.TrimLeft(rest, space), "\n---")
		if document = strings.TrimSpace(document); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}
