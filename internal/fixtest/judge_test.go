package fixtest

// The judge uses Helm's and Kustomize's libraries, and nothing of this program.

import (
	"fmt"
	"maps"
	"strings"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/engine"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"
)

// deployments holds each object that reaches a cluster, as JSON with sorted keys.
type deployments map[string]string

// merge is how Helm merges -f files, and Flux the sources of a release: mappings merge, and all else is replaced.
func merge(below, above chartutil.Values) chartutil.Values {
	merged := chartutil.Values{}
	maps.Copy(merged, below)
	for key, value := range above {
		old, wasMapping := merged[key].(map[string]any)
		if mapping, is := value.(map[string]any); is && wasMapping {
			value = map[string]any(merge(old, mapping))
		}
		merged[key] = value
	}
	return merged
}

func mergeTexts(texts []string) (chartutil.Values, error) {
	var merged chartutil.Values
	for _, text := range texts {
		values, err := chartutil.ReadValues([]byte(text))
		if err != nil {
			return nil, err
		}
		merged = merge(merged, values)
	}
	return merged, nil
}

func (d deployments) render(files folder, release string, values chartutil.Values) error {
	var buffered []*loader.BufferedFile
	for _, name := range files.names() {
		if inner, ok := strings.CutPrefix(name, chartDir+"/"); ok {
			buffered = append(buffered, &loader.BufferedFile{Name: inner, Data: []byte(files[name])})
		}
	}
	loaded, err := loader.LoadFiles(buffered)
	if err != nil {
		return err
	}
	top, err := chartutil.ToRenderValues(loaded, values, chartutil.ReleaseOptions{Name: release, IsInstall: true}, nil)
	if err != nil {
		return err
	}
	texts, err := engine.Render(loaded, top)
	if err != nil {
		return err
	}
	for template, text := range texts {
		data, err := yaml.YAMLToJSON([]byte(text))
		if err != nil {
			return fmt.Errorf("%s: %w", template, err)
		}
		d[release+" "+template] = string(data)
	}
	return nil
}

// install is `helm template` with -f files.
func install(files folder, valuesFiles []string) (deployments, error) {
	var texts []string
	for _, name := range valuesFiles {
		texts = append(texts, files[name])
	}
	values, err := mergeTexts(texts)
	if err != nil {
		return nil, err
	}
	d := deployments{}
	return d, d.render(files, releaseName, values)
}

// object is what the judge reads of a HelmRelease or a ConfigMap.
type object struct {
	Kind     string
	Metadata struct{ Name string }
	Data     map[string]string
	Spec     struct {
		ValuesFrom []struct{ Name string }
		Values     chartutil.Values
	}
}

// reconcile renders the HelmReleases among some documents, as Flux does.
func reconcile(files folder, documents []string) (deployments, error) {
	var releases []object
	configMaps, d := map[string]string{}, deployments{}
	for _, text := range documents {
		var o object
		if err := yaml.Unmarshal([]byte(text), &o); err != nil {
			return nil, err
		}
		if o.Kind == "ConfigMap" {
			configMaps[o.Metadata.Name] = o.Data["values.yaml"]
		} else {
			releases = append(releases, o)
		}
	}
	for _, r := range releases {
		var texts []string
		for _, source := range r.Spec.ValuesFrom {
			texts = append(texts, configMaps[source.Name])
		}
		values, err := mergeTexts(texts)
		if err != nil {
			return nil, err
		}
		if err := d.render(files, r.Metadata.Name, merge(values, r.Spec.Values)); err != nil {
			return nil, err
		}
	}
	return d, nil
}

func reconcileFolder(files folder) (deployments, error) {
	var documents []string
	for _, name := range files.names() {
		if strings.HasPrefix(name, "apps/") {
			documents = append(documents, files[name])
		}
	}
	return reconcile(files, documents)
}

// apply takes documents as they are.
func apply(_ folder, documents []string) (deployments, error) {
	return deployments{"objects": strings.Join(documents, "\n")}, nil
}

// buildAll builds each overlay, and deploys what that gives.
func buildAll(files folder, dirs []string, deploy func(folder, []string) (deployments, error)) (deployments, error) {
	all := deployments{}
	for _, dir := range dirs {
		documents, err := build(files, dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		d, err := deploy(files, documents)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", dir, err)
		}
		for name, data := range d {
			all[dir+" "+name] = data
		}
	}
	return all, nil
}

func build(files folder, dir string) (documents []string, err error) {
	// Kustomize panics on some patches of the wrong shape.
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("Kustomize panics: %v", cause)
		}
	}()
	disk := filesys.MakeFsInMemory()
	for name, text := range files {
		if err := disk.WriteFile("/"+name, []byte(text)); err != nil {
			return nil, err
		}
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(disk, "/"+dir)
	if err != nil {
		return nil, err
	}
	for _, resource := range built.Resources() {
		data, err := resource.MarshalJSON()
		if err != nil {
			return nil, err
		}
		documents = append(documents, string(data))
	}
	return documents, nil
}
