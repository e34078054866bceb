package cli

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/config"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// resourceList is what Kustomize and kpt hand to a function and expect back.
type resourceList struct {
	source   check.Input
	document manifest.Document
	root     *manifest.Node
}

// asResourceList parses only input that may be one: a ResourceList comes alone, and names its kind.
func asResourceList(source check.Input) (resourceList, bool) {
	if !bytes.Contains(source.Data, []byte("ResourceList")) {
		return resourceList{}, false
	}
	file, err := manifest.Decode(source.Name, source.Data)
	if err != nil {
		return resourceList{}, false
	}
	var list resourceList
	for document := range file.Documents() {
		root, err := document.Parse()
		switch {
		case err == nil && root == nil:
		case list.root == nil && manifest.Text(manifest.Get(root, "kind")) == "ResourceList":
			list = resourceList{source, document, root}
		default:
			return resourceList{}, false
		}
	}
	return list, list.root != nil
}

// runFunction answers as a KRM function. Unlike Helm, its callers read the output of a failed run, for the results.
func (j *job) runFunction(ctx context.Context, list resourceList) error {
	settings, err := config.ForFunction(manifest.Get(list.root, "functionConfig"))
	if err != nil {
		return err
	}
	j.flags.unsafeFixes = j.flags.unsafeFixes || settings.UnsafeFixes
	j.flags.fix = j.flags.fix || settings.Fix || settings.UnsafeFixes
	if err := j.prepareWith(ctx, settings.Config); err != nil {
		return err
	}
	result, err := j.checkStream(list.source)
	if err != nil {
		return err
	}
	answer, err := withResults(result.Content(list.source.Name, list.source.Data), result.Findings)
	if err != nil {
		return fmt.Errorf("cannot add the results to the ResourceList: %w", err)
	}
	if err := j.print(answer); err != nil {
		return err
	}
	r := j.newReport(result)
	r.HowToFix, r.HowToFixUnsafely = "set `fix: true` in the function's spec", "set `unsafeFixes: true` in the function's spec"
	return j.announce(r)
}

func withResults(text []byte, findings []finding.Finding) ([]byte, error) {
	list, ok := asResourceList(check.Input{Name: stdinName, Data: text})
	if !ok || len(findings) == 0 {
		return text, nil
	}
	results := slices.Clone(manifest.Items(manifest.Get(list.root, "results")))
	for _, f := range findings {
		results = append(results, list.resultOf(f))
	}
	edits, err := list.document.Splice(list.root, manifest.With(list.root, manifest.Keys("results"), manifest.NewList(results...)))
	if err != nil {
		return nil, err
	}
	return list.document.File.Apply(edits)
}

// resultOf gives a finding in the form of the KRM Functions Specification.
func (l resourceList) resultOf(f finding.Finding) *manifest.Node {
	result := manifest.NewMapping()
	set := func(value string, keys ...string) {
		if value != "" {
			result = manifest.With(result, manifest.Keys(keys...), manifest.NewString(value))
		}
	}
	message, severity := f.Message, string(f.Severity)
	if f.Fixed() {
		message = "fixed: " + message
	}
	if f.Fixed() || f.Severity == finding.Note {
		severity = "info"
	}
	set(message, "message")
	set(severity, "severity")
	set(f.Object.APIVersion, "resourceRef", "apiVersion")
	set(f.Object.Kind, "resourceRef", "kind")
	set(f.Object.Name, "resourceRef", "name")
	set(f.Object.Namespace, "resourceRef", "namespace")
	path := f.Path
	if len(path) >= 2 && path[0].Key == "items" {
		_, item := manifest.At(l.root, path[:2])
		set(manifest.Text(manifest.Get(item, "metadata", "annotations", "internal.config.kubernetes.io/path")), "file", "path")
		path = path[2:]
	}
	set(path.String(), "field", "path")
	set(f.Rule, "tags", "rule")
	return result
}
