package crd

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// definition is a parsed CRD, whose versions are each compiled on first use.
type definition struct {
	group, kind string
	// origin is an Error about this CRD, without a cause.
	origin Error
	served map[string]func() (*Schema, error)
}

// parseDefinitions gives the sound CRDs of a document, and an error for the first that is not.
func parseDefinitions(document manifest.Document) ([]*definition, error) {
	root, err := parseLean(document)
	if syntax, ok := errors.AsType[*manifest.SyntaxError](err); ok {
		return nil, &Error{File: document.File.Name, Line: syntax.Line, Cause: "is not valid YAML: " + syntax.Cause}
	}
	nodes := []*manifest.Node{root}
	if strings.HasSuffix(text(root, "kind"), "List") {
		nodes = manifest.Items(manifest.Get(root, "items"))
	}
	var definitions []*definition
	for _, node := range nodes {
		// The server leaves the kind out of the items of its own lists.
		if text(node, "kind") != Kind && text(root, "kind") != Kind+"List" {
			continue
		}
		if d := newDefinition(document.File.Name, node); d.group != "" && d.kind != "" {
			definitions = append(definitions, d)
		} else if err == nil {
			err = d.fault("needs both spec.group and spec.names.kind")
		}
	}
	return definitions, err
}

// parseLean leaves out the descriptions. Where that fails, the text as it was written decides.
func parseLean(document manifest.Document) (*manifest.Node, error) {
	if root, err := document.WithText(withoutDescriptions(document.Text)).Parse(); err == nil {
		return root, nil
	}
	return document.Parse()
}

func newDefinition(file string, node *manifest.Node) *definition {
	spec := manifest.Get(node, "spec")
	d := &definition{
		group:  text(spec, "group"),
		kind:   text(spec, "names", "kind"),
		origin: Error{File: file, Line: node.Line, Name: text(node, "metadata", "name")},
		served: map[string]func() (*Schema, error){},
	}
	// Pruning came with apiextensions.k8s.io/v1; before, it had to be asked for.
	preserve := manifest.Value(manifest.Get(spec, "preserveUnknownFields"))
	prunes := preserve == false || preserve == nil && !strings.HasSuffix(text(node, "apiVersion"), "/v1beta1")

	versions := manifest.Items(manifest.Get(spec, "versions"))
	if len(versions) == 0 && text(spec, "version") != "" {
		d.serve(text(spec, "version"), sourceOf(spec, nil, prunes))
	}
	for _, version := range versions {
		if manifest.Value(manifest.Get(version, "served")) == true {
			d.serve(text(version, "name"), sourceOf(spec, version, prunes))
		}
	}
	return d
}

// sourceOf reads a version's settings. In v1beta1 they may stand once in the spec, for all versions.
func sourceOf(spec, version *manifest.Node, prunes bool) source {
	s := source{openAPI: manifest.Get(version, "schema", "openAPIV3Schema"), prunes: prunes}
	if s.openAPI == nil {
		s.openAPI = manifest.Get(spec, "validation", "openAPIV3Schema")
	}
	for _, holder := range []*manifest.Node{spec, version} {
		s.dropsStatus = s.dropsStatus || manifest.TypeOf(manifest.Get(holder, "subresources", "status")) == manifest.Mapping
	}
	return s
}

func (d *definition) serve(version string, from source) {
	d.served[version] = sync.OnceValues(func() (*Schema, error) {
		compiled, err := compile(from)
		if err != nil {
			return nil, d.fault(fmt.Sprintf("has a broken schema for %s: %v", version, err))
		}
		compiled.origin = d.origin
		return compiled, nil
	})
}

func (d *definition) schema(version string) (*Schema, error) {
	if compiled, ok := d.served[version]; ok {
		return compiled()
	}
	if len(d.served) == 0 {
		return nil, d.fault("serves no version")
	}
	err := d.fault("does not serve " + version)
	err.Served = slices.Sorted(maps.Keys(d.served))
	return nil, err
}

func (d *definition) fault(cause string) *Error {
	err := d.origin
	err.Cause = cause
	return &err
}

func text(n *manifest.Node, keys ...string) string { return manifest.Text(manifest.Get(n, keys...)) }
