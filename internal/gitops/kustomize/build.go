// Package kustomize runs Kustomize's library as Flux does, but offline and without plugins.
package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Request is a folder to build.
type Request struct {
	// Dir is an absolute path.
	Dir string
	// Resources stand in for the kustomization of a folder that has none.
	Resources []string
	Overlay   Overlay
	// Read gives the content of a file. The build reads files in no other way.
	Read func(path string) ([]byte, error)
}

// Overlay is what a Flux Kustomization adds to the kustomization of its folder.
type Overlay struct {
	Namespace, NamePrefix, NameSuffix string
	Components                        []string
	Patches                           []Patch
}

// IsZero reports whether the overlay changes nothing.
func (o Overlay) IsZero() bool {
	return o.Namespace+o.NamePrefix+o.NameSuffix == "" && len(o.Components)+len(o.Patches) == 0
}

// Output is a finished build.
type Output struct {
	Resources []Resource
	Omissions []Omission
}

// Resource is a built object.
type Resource struct {
	Node *manifest.Node
	// File holds the object, or the kustomization that generates it.
	File string
}

// Build builds a folder. Even with an error, the output says what was omitted.
func Build(request Request) (Output, error) {
	files := &sandbox{FileSystem: filesys.MakeFsOnDisk(), request: request, data: map[string]bool{}}
	resources, err := run(files, request.Dir)
	return Output{resources, files.omissions}, cmp.Or(files.unreadable, err)
}

// running guards the OpenAPI schema that Kustomize keeps in a global.
var running sync.Mutex

func run(files filesys.FileSystem, dir string) (resources []Resource, err error) {
	running.Lock()
	defer running.Unlock()
	defer func() {
		if recover() != nil {
			resources, err = nil, errors.New("Kustomize cannot process these objects")
		}
	}()
	built, err := krusty.MakeKustomizer(&krusty.Options{
		Reorder:          krusty.ReorderOptionNone,
		LoadRestrictions: types.LoadRestrictionsNone,
		PluginConfig:     types.DisabledPluginConfig(),
	}).Run(files, dir)
	if err != nil {
		return nil, withoutContent(err)
	}
	for _, r := range built.Resources() {
		converted, err := convert(r, dir)
		if err != nil {
			return nil, fmt.Errorf("%s %s: %w", r.GetKind(), r.GetName(), withoutContent(err))
		}
		resources = append(resources, converted)
	}
	return resources, nil
}

func convert(r *resource.Resource, dir string) (Resource, error) {
	var file string
	if origin, err := r.GetOrigin(); err == nil && origin != nil {
		file = filepath.Join(dir, origin.Path, origin.ConfiguredIn)
	}
	if err := r.SetOrigin(nil); err != nil {
		return Resource{}, err
	}
	node, err := throughJSON(&r.RNode)
	return Resource{node, file}, err
}

func throughJSON(node *yaml.RNode) (*manifest.Node, error) {
	text, err := node.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return manifest.ParseString(manifest.NewLiteral(string(text)))
}

// Unchanged gives an object as it leaves a build that only lists it. Kustomize reads YAML 1.2,
// so an unquoted yes or off reaches the cluster as a string.
func Unchanged(object *manifest.Node) *manifest.Node {
	if hasOldBoolean(object) {
		if node, err := throughJSON(yaml.NewRNode(object)); err == nil {
			return node
		}
	}
	return object
}

func hasOldBoolean(n *manifest.Node) bool {
	return slices.ContainsFunc(n.Content, hasOldBoolean) || n.Kind == yaml.ScalarNode && manifest.TypeOf(n) == manifest.Bool &&
		!strings.EqualFold(n.Value, "true") && !strings.EqualFold(n.Value, "false")
}

// withoutContent cuts from an error what Kustomize quotes of its input, which may be a secret.
func withoutContent(err error) error {
	quoted := regexp.MustCompile("(?s)" + strings.Join([]string{
		`accumulation err='.*?': `, `accumulating (resources|components): `, `recursed \w+ (of|from) path '.*?': `,
		` ?\[patch: "(\\.|[^"\\])*"\]`, " with config: `.*`", "`.*`", `map\[.*\]`,
		`literal sources? .*`, `line ".*`, `(?: in)?\n[^ ].*`,
	}, "|"))
	text := strings.Join(strings.Fields(quoted.ReplaceAllString(err.Error(), "")), " ")
	return errors.New(strings.TrimRight(text, ": "))
}
