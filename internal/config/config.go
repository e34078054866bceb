// Package config reads .helm-affinity.yaml.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Config holds a project's settings. The zero value changes nothing.
type Config struct {
	KubeVersion string
	// CRDs are paths from the working folder.
	CRDs   []string
	Strict bool
	Policy finding.Policy
}

// Find loads the nearest settings file in a folder or above it, up to the root of its Git repository.
// With none it gives the zero Config.
func Find(folder string) (Config, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return Config{}, err
	}
	for {
		for _, name := range []string{".helm-affinity.yaml", ".helm-affinity.yml"} {
			if path := filepath.Join(folder, name); exists(path) {
				return Load(path)
			}
		}
		if exists(filepath.Join(folder, ".git")) || absolute == filepath.Dir(absolute) {
			return Config{}, nil
		}
		folder, absolute = filepath.Join(folder, ".."), filepath.Dir(absolute)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Load reads a settings file. Paths in it start at its folder.
func Load(path string) (Config, error) {
	data, err := os.ReadFile(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return Config{}, fmt.Errorf("cannot read %s: %w", path, pathErr.Err)
	}
	root, err := parse(path, data)
	if err != nil {
		return Config{}, fmt.Errorf("%s: %w", path, err)
	}
	r := reader{file: path, folder: filepath.Dir(path)}
	r.mapping(root, "the file", r.settings())
	return r.config, r.err()
}

func parse(path string, data []byte) (*manifest.Node, error) {
	file, err := manifest.Decode(path, data)
	if err != nil {
		return nil, err
	}
	var root *manifest.Node
	for document := range file.Documents() {
		node, err := document.Parse()
		switch {
		case err != nil:
			return nil, err
		case manifest.TypeOf(node) == manifest.Null:
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document; the settings must be one", node.Line)
		default:
			root = node
		}
	}
	return root, nil
}

// Function is the configuration of the Kustomize function: the settings, and what flags would say.
type Function struct {
	Config
	Fix, UnsafeFixes bool
}

// ForFunction reads the spec of a functionConfig, or its data if it is a ConfigMap.
func ForFunction(functionConfig *manifest.Node) (Function, error) {
	var f Function
	r := reader{file: "functionConfig", folder: "."}
	fields := append(r.settings(), field{"fix", r.boolean(&f.Fix)}, field{"unsafeFixes", r.boolean(&f.UnsafeFixes)})
	r.mapping(manifest.Get(functionConfig, "spec"), "spec", fields)
	r.mapping(manifest.Get(functionConfig, "data"), "data", fields)
	f.Config = r.config
	return f, r.err()
}
