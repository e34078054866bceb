package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
)

// Install holds what Helm knows of a release beside its chart and values.
type Install struct {
	// Name and Namespace default to those of `helm template`.
	Name, Namespace string
	KubeVersion     string
	// AssumedVersion says that KubeVersion is a guess, which the chart's own constraint is not held to.
	AssumedVersion bool
	APIVersions    []string
}

// Manifest is one rendered document.
type Manifest struct {
	// Template is Helm's name for the file that rendered it, such as "shop/templates/web.yaml".
	Template string
	Text     string
}

// Output is the result of a render.
type Output struct {
	// Manifests are in the order of their templates' names, and may not be valid YAML.
	Manifests []Manifest
	// CRDs holds the files in the crds/ folders of the charts that are switched on.
	CRDs []File
	// Violations would stop Helm before it rendered anything.
	Violations []Violation
	// Off holds the keys of each subchart that is switched off.
	Off [][]string
}

// Render renders the chart as `helm template` does, hooks included. A template that fails gives a
// *TemplateError, beside an Output with no manifests.
func (c *Chart) Render(values Values, install Install) (*Output, error) {
	r, err := c.run(task{Install: install}, values)
	if err != nil && !r.InTemplate {
		return nil, err
	}
	files := c.loaded.CRDs()
	for _, crd := range r.CRDs {
		r.Output.CRDs = append(r.Output.CRDs, File{c.display + crd.Path, files[crd.Index].Data})
	}
	return &r.Output, err
}

func (c *Chart) render(values Values, install Install) result {
	resolved, top, err := c.prepare(values, install)
	if err != nil {
		return result{Failure: err.Error()}
	}
	out := Output{Off: switchedOff(c.loaded, resolved, nil)}
	effective, _ := top["Values"].(chartutil.Values)
	if out.Violations, err = c.schemas.validate(resolved, effective, nil); err != nil {
		return result{Failure: err.Error()}
	}
	files, err := engine.Render(resolved, top)
	if err != nil {
		return result{Output: out, Failure: err.Error(), InTemplate: true}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			out.Manifests = append(out.Manifests, split(name, files[name])...)
		}
	}
	r, all := result{Output: out}, c.loaded.CRDs()
	for _, crd := range resolved.CRDObjects() {
		r.CRDs = append(r.CRDs, crdFile{strings.TrimPrefix(crd.Filename, c.Name()), slices.Index(all, crd.File)})
	}
	return r
}

// Evaluate gives what tpl would make of each text in the chart that the keys of a Scope name.
func (c *Chart) Evaluate(texts, scope []string, values Values, install Install) ([]string, error) {
	r, err := c.run(task{Install: install, Evaluate: true, Texts: texts, Scope: scope}, values)
	return r.Texts, err
}

func (c *Chart) evaluate(texts, scope []string, values Values, install Install) result {
	resolved, top, err := c.prepare(values, install)
	if err != nil {
		return result{Failure: err.Error()}
	}
	keepPartials(resolved)
	owner := resolved
	for _, key := range scope {
		if owner = subchart(owner, key); owner == nil {
			return result{Failure: "subchart " + key + " is switched off"}
		}
	}
	name := func(i int) string { return fmt.Sprintf("templates/expression-%d", i) }
	for i, text := range texts {
		owner.Templates = append(owner.Templates, &chart.File{Name: name(i), Data: []byte(text)})
	}
	// Strict, so that a value which does not exist fails rather than printing nothing. A helper may test for
	// optional values, so a failure inside one gets a second chance.
	files, err := engine.Engine{Strict: true}.Render(resolved, top)
	if err != nil && IsPartial(newTemplateError(err.Error()).Template) && !strings.Contains(strings.Join(texts, ""), ".Values") {
		files, err = engine.Render(resolved, top)
	}
	if err != nil {
		return result{Failure: err.Error(), InTemplate: true}
	}
	results := make([]string, len(texts))
	for i := range texts {
		results[i] = files[owner.ChartFullPath()+"/"+name(i)]
	}
	return result{Texts: results}
}

func keepPartials(c *chart.Chart) {
	c.Templates = slices.DeleteFunc(slices.Clone(c.Templates), func(t *chart.File) bool { return !IsPartial(t.Name) })
	for _, sub := range c.Dependencies() {
		keepPartials(sub)
	}
}

// IsPartial reports whether a template only holds definitions, and is not rendered by itself.
func IsPartial(name string) bool {
	return strings.HasPrefix(name[strings.LastIndexByte(name, '/')+1:], "_")
}

// prepare gives a private copy of the chart with its dependencies resolved, and what its templates see.
func (c *Chart) prepare(values Values, install Install) (*chart.Chart, chartutil.Values, error) {
	version, err := chartutil.ParseKubeVersion(install.KubeVersion)
	if err != nil {
		return nil, nil, fmt.Errorf("invalid kube version %q: %w", install.KubeVersion, err)
	}
	if wanted := c.loaded.Metadata.KubeVersion; wanted != "" && !install.AssumedVersion && !chartutil.IsCompatibleRange(wanted, version.Version) {
		return nil, nil, fmt.Errorf("chart requires kubeVersion: %s which is incompatible with Kubernetes %s", wanted, version.Version)
	}
	capabilities := chartutil.DefaultCapabilities.Copy()
	capabilities.KubeVersion = *version
	capabilities.APIVersions = slices.Concat(capabilities.APIVersions, install.APIVersions)

	resolved := clone(c.loaded)
	if err := chartutil.ProcessDependenciesWithMerge(resolved, values); err != nil {
		return nil, nil, err
	}
	options := chartutil.ReleaseOptions{
		Name:      cmp.Or(install.Name, "release-name"),
		Namespace: cmp.Or(install.Namespace, "default"),
		Revision:  1,
		IsInstall: true,
	}
	top, err := chartutil.ToRenderValuesWithSchemaValidation(resolved, values, options, capabilities, true)
	return resolved, top, err
}

func subchart(c *chart.Chart, name string) *chart.Chart {
	for _, sub := range c.Dependencies() {
		if sub.Name() == name {
			return sub
		}
	}
	return nil
}

func switchedOff(loaded, resolved *chart.Chart, keys []string) [][]string {
	var off [][]string
	for _, sub := range loaded.Dependencies() {
		for _, use := range usesOf(loaded, sub) {
			below := slices.Concat(keys, []string{use.key})
			if on := subchart(resolved, use.key); on != nil {
				off = append(off, switchedOff(sub, on, below)...)
			} else {
				off = append(off, below)
			}
		}
	}
	return off
}

// split cuts where releaseutil.SplitManifests does, whose regular expression takes up to a fifth of a render.
func split(template, text string) []Manifest {
	const space = " \t\n\f\r"
	var manifests []Manifest
	for rest := strings.TrimPrefix(strings.TrimSpace(text), "---"); rest != ""; {
		var document string
		// Helm takes the space after a separator as part of it, so the second of two in a row does not count.
		document, rest, _ = strings.Cut(strings.TrimLeft(rest, space), "\n---")
		if document = strings.TrimSpace(document); document != "" {
			manifests = append(manifests, Manifest{Template: template, Text: document + "\n"})
		}
	}
	return manifests
}
