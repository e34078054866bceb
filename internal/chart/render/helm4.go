package render

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart4 "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
)

// A chart is held in Helm 3's types. Helm 4's have the same fields, and are made for each render.

func prepare4(loaded *chart.Chart, values Values, install Install) (*prepared, error) {
	version, err := common.ParseKubeVersion(install.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, install.apiVersions(capabilities.APIVersions)

	resolved, err := toHelm4(loaded)
	if err != nil {
		return nil, err
	}
	if err := util.ProcessDependencies(resolved, values); err != nil {
		return nil, err
	}
	options := common.ReleaseOptions{Name: install.Name, Namespace: install.Namespace, Revision: install.revision(), IsInstall: !install.IsUpgrade, IsUpgrade: install.IsUpgrade}
	top, err := commonutil.ToRenderValuesWithSchemaValidation(resolved, values, options, capabilities, true)
	effective, _ := top["Values"].(common.Values)
	outline := outlineOf(resolved)
	return &prepared{chart: outline, values: effective, split: split4, render: func(strict bool) (map[string]string, error) {
		takeTemplates(resolved, outline)
		return engine.Engine{Strict: strict}.RenderWithContext(context.Background(), resolved, top)
	}}, err
}

// toHelm4 shares the content of the files, and the defaults.
func toHelm4(c *chart.Chart) (*chart4.Chart, error) {
	out := &chart4.Chart{Templates: filesToHelm4(c.Templates), Files: filesToHelm4(c.Files), Values: c.Values, Schema: c.Schema}
	metadata, err := json.Marshal(c.Metadata)
	if err != nil {
		return nil, err
	}
	for _, dependency := range c.Dependencies() {
		sub, err := toHelm4(dependency)
		if err != nil {
			return nil, err
		}
		out.AddDependency(sub)
	}
	return out, json.Unmarshal(metadata, &out.Metadata)
}

// outlineOf gives the names, files and schemas of a chart and its subcharts.
func outlineOf(c *chart4.Chart) *chart.Chart {
	out := &chart.Chart{Metadata: &chart.Metadata{Name: c.Name()}, Templates: filesToHelm3(c.Templates), Files: filesToHelm3(c.Files), Schema: c.Schema}
	for _, sub := range c.Dependencies() {
		out.AddDependency(outlineOf(sub))
	}
	return out
}

func takeTemplates(c *chart4.Chart, outline *chart.Chart) {
	c.Templates = filesToHelm4(outline.Templates)
	for i, sub := range c.Dependencies() {
		takeTemplates(sub, outline.Dependencies()[i])
	}
}

func filesToHelm4(files []*chart.File) []*common.File {
	out := make([]*common.File, len(files))
	for i, file := range files {
		out[i] = &common.File{Name: file.Name, Data: file.Data}
	}
	return out
}

func filesToHelm3(files []*common.File) []*chart.File {
	out := make([]*chart.File, len(files))
	for i, file := range files {
		out[i] = &chart.File{Name: file.Name, Data: file.Data}
	}
	return out
}

// hasSeparator reports whether the values.yaml of a chart or a subchart may hold several documents.
func hasSeparator(c *chart.Chart) bool {
	data, _ := rawFile(c, valuesFile)
	return bytes.Contains(data, []byte("\n---")) || slices.ContainsFunc(c.Dependencies(), hasSeparator)
}

// readEveryDocument gives a chart the defaults that Helm 4's loader reads, where Helm 3's stops after one document.
func readEveryDocument(c *chart.Chart, subchartsOnly bool) (err error) {
	if data, ok := rawFile(c, valuesFile); ok && !subchartsOnly {
		if c.Values, err = loader.LoadValues(bytes.NewReader(data)); err != nil {
			return fmt.Errorf("cannot load values.yaml of %s: %w", c.Name(), err)
		}
	}
	for _, sub := range c.Dependencies() {
		if err := readEveryDocument(sub, false); err != nil {
			return err
		}
	}
	return nil
}

// split4 is split3 for Helm 4, which keeps the space at the end of a document, and cuts at every separator.
func split4(text string) []string {
	var documents []string
	for rest, more := "\n"+strings.TrimLeftFunc(text, unicode.IsSpace), true; more; {
		var document string
		if document, rest, more = strings.Cut(rest, "\n---"); more {
			document += "\n"
		}
		if document = strings.TrimLeftFunc(document, unicode.IsSpace); document != "" {
			documents = append(documents, document)
		}
	}
	return documents
}

// helm4Has asks the engine whether it has a function. The name must be a word.
func helm4Has(function string) bool {
	call := &common.File{Name: "_call", Data: []byte("{{ " + function + " }}")} // Parsed, and never run.
	_, err := engine.Render(&chart4.Chart{Metadata: &chart4.Metadata{}, Templates: []*common.File{call}}, nil)
	return err == nil
}
