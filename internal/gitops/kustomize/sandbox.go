package kustomize

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Omission is a part of a kustomization that was left out, because it needs the network or a program.
type Omission struct {
	File, Field string
}

// sandbox is the file system of a build. Kustomize has no switch against downloading or running git,
// so every kustomization that it reads is first cleared of what would make it.
type sandbox struct {
	filesys.FileSystem
	request   Request
	omissions []Omission
	// data holds the files of generators, which need not be YAML.
	data map[string]bool
	// unreadable is why a file was refused, which Kustomize would report as a missing one.
	unreadable error
}

func (s *sandbox) ReadFile(path string) ([]byte, error) {
	if !isKustomization(path) {
		data, err := s.request.Read(path)
		if err == nil && !s.data[path] {
			if err = vet(data); err != nil {
				s.unreadable = fmt.Errorf("%s: %w", path, err)
			}
		}
		return data, err
	}
	k, err := s.kustomization(path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.unreadable = fmt.Errorf("%s: %w", path, withoutContent(err))
		}
		return nil, err
	}
	modernize(k)
	if filepath.Dir(path) == s.request.Dir {
		s.request.Overlay.addTo(k)
	}
	s.confine(k, path)
	if err := vetPatches(k.Patches); err != nil {
		s.unreadable = fmt.Errorf("%s: %w", path, err)
		return nil, err
	}
	k.BuildMetadata = []string{types.OriginAnnotations}
	// A release may name a generated ConfigMap from another build, which would not learn of the suffix.
	k.GeneratorOptions = types.MergeGlobalOptionsIntoLocal(k.GeneratorOptions, &types.GeneratorOptions{DisableNameSuffixHash: true})
	return json.Marshal(k)
}

func (s *sandbox) kustomization(path string) (*types.Kustomization, error) {
	if s.request.Resources != nil && path == filepath.Join(s.request.Dir, konfig.DefaultKustomizationFileName()) {
		return &types.Kustomization{Resources: slices.Clone(s.request.Resources)}, nil
	}
	data, err := s.request.Read(path)
	if err != nil {
		return nil, err
	}
	return parse(data)
}

func (s *sandbox) confine(k *types.Kustomization, file string) {
	c := confinement{sandbox: s, file: file}
	k.Resources = c.paths("resources", k.Resources)
	k.Components = c.paths("components", k.Components)
	k.Crds = c.paths("crds", k.Crds)
	k.Configurations = c.paths("configurations", k.Configurations)
	k.Patches = keep(k.Patches, func(p *types.Patch) bool { return c.path("patches", &p.Path) })
	k.Replacements = keep(k.Replacements, func(r *types.ReplacementField) bool { return c.path("replacements", &r.Path) })
	for i := range k.ConfigMapGenerator {
		c.generator("configMapGenerator", &k.ConfigMapGenerator[i].KvPairSources)
	}
	for i := range k.SecretGenerator {
		c.generator("secretGenerator", &k.SecretGenerator[i].KvPairSources)
	}
	k.Transformers = keep(k.Transformers, func(entry *string) bool {
		return c.allow("transformers", c.isBuiltin(*entry)) && (IsInline(*entry) || c.path("transformers", entry))
	})
	c.allow("generators", len(k.Generators) == 0)
	c.allow("helmCharts", len(k.HelmCharts) == 0)
	// Validators change nothing, and a custom schema would stay in a global for later builds.
	k.Generators, k.HelmCharts, k.HelmGlobals, k.Validators, k.OpenAPI = nil, nil, nil, nil, nil
}

// confinement clears one kustomization file.
type confinement struct {
	*sandbox
	file string
}

func (c confinement) allow(field string, allowed bool) bool {
	if omission := (Omission{c.file, field}); !allowed && !slices.Contains(c.omissions, omission) {
		c.omissions = append(c.omissions, omission)
	}
	return allowed
}

// path reports whether a path is local, and respells it so that Kustomize cannot take it for a URL either.
func (c confinement) path(field string, path *string) bool {
	if *path == "" || filepath.IsAbs(*path) {
		return true
	}
	local := !isRemote(*path)
	*path = "./" + strings.TrimPrefix(*path, "./")
	return c.allow(field, local)
}

func (c confinement) paths(field string, paths []string) []string {
	return keep(paths, func(path *string) bool { return c.path(field, path) })
}

func (c confinement) generator(field string, sources *types.KvPairSources) {
	sources.EnvSources = c.paths(field, sources.EnvSources)
	for _, path := range sources.EnvSources {
		c.data[filepath.Join(filepath.Dir(c.file), path)] = true
	}
	sources.FileSources = keep(sources.FileSources, func(source *string) bool {
		at := strings.Index(*source, "=") + 1
		path := (*source)[at:]
		local := !isRemote(*source) && c.path(field, &path)
		*source = (*source)[:at] + path
		c.data[filepath.Join(filepath.Dir(c.file), path)] = true
		return c.allow(field, local)
	})
}

// isBuiltin reports whether an entry of transformers configures only Kustomize's own, and names no URL.
func (c confinement) isBuiltin(entry string) bool {
	data := []byte(entry)
	if !IsInline(entry) {
		var err error
		if data, err = c.request.Read(filepath.Join(filepath.Dir(c.file), entry)); err != nil {
			return false
		}
	}
	file, err := manifest.Decode("", data)
	if err != nil {
		return false
	}
	for document := range file.Documents() {
		root, err := document.Parse()
		if err != nil || root != nil && !isOfflineBuiltin(root) {
			return false
		}
	}
	return true
}

func isOfflineBuiltin(config *manifest.Node) bool {
	text := strings.ToLower(string(manifest.JSON(config)))
	return manifest.Text(manifest.Get(config, "apiVersion")) == konfig.BuiltinPluginApiVersion &&
		strings.HasSuffix(manifest.Text(manifest.Get(config, "kind")), "Transformer") &&
		!strings.Contains(text, "http:") && !strings.Contains(text, "https:")
}

// keep gives the items that a function, which may change them, accepts.
func keep[T any](items []T, accept func(*T) bool) []T {
	var kept []T
	for _, item := range items {
		if accept(&item) {
			kept = append(kept, item)
		}
	}
	return kept
}
