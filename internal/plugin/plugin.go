// Package plugin reads and writes the manifests of Helm 4's post-renderer plugins.
// Helm keeps its own code for them in an internal package.
package plugin

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// ManifestFile is the file that makes a folder a plugin.
const ManifestFile = "plugin.yaml"

const (
	rendererType = "postrenderer/v1"
	subprocess   = "subprocess"
)

type manifest struct {
	APIVersion    string        `yaml:"apiVersion"`
	Type          string        `yaml:"type"`
	Name          string        `yaml:"name"`
	Version       string        `yaml:"version"`
	Runtime       string        `yaml:"runtime"`
	RuntimeConfig runtimeConfig `yaml:"runtimeConfig"`
}

type runtimeConfig struct {
	Commands []platformCommand `yaml:"platformCommand"`
}

type platformCommand struct {
	OS      string   `yaml:"os,omitempty"`
	Arch    string   `yaml:"arch,omitempty"`
	Command string   `yaml:"command"`
	Args    []string `yaml:"args,omitempty"`
}

// WriteRenderer makes a folder a post-renderer plugin. Helm splits the command at spaces before it
// expands variables, so a path has to come from a variable.
func WriteRenderer(folder, name, version, command string) error {
	text, err := yaml.Marshal(manifest{
		APIVersion: "v1", Type: rendererType, Name: name, Version: version, Runtime: subprocess,
		RuntimeConfig: runtimeConfig{[]platformCommand{{Command: command}}},
	})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, ManifestFile), text, 0o644)
}

// Renderer prepares the command that Helm 4 would run for a post-renderer plugin, given the folders of HELM_PLUGINS.
func Renderer(ctx context.Context, folders []string, name string, args []string) (*exec.Cmd, error) {
	folder, m, ok := find(folders, name)
	if !ok {
		return nil, fmt.Errorf("no post-renderer plugin is named %q", name)
	}
	chosen, ok := m.command()
	if !ok || m.Runtime != subprocess {
		return nil, fmt.Errorf("the post-renderer plugin %q has no program for this platform", name)
	}
	own := map[string]string{"HELM_PLUGIN_NAME": name, "HELM_PLUGIN_DIR": folder}
	words := append(strings.Split(chosen.Command, " "), chosen.Args...)
	for i, word := range words {
		words[i] = os.Expand(word, func(key string) string { return cmp.Or(own[key], os.Getenv(key)) })
	}
	cmd := exec.CommandContext(ctx, words[0], append(words[1:], args...)...)
	cmd.Env = append(os.Environ(), "HELM_PLUGIN_NAME="+name, "HELM_PLUGIN_DIR="+folder)
	return cmd, nil
}

// find passes over broken plugins, as Helm does.
func find(folders []string, name string) (folder string, m manifest, ok bool) {
	for _, parent := range folders {
		entries, _ := os.ReadDir(parent)
		for _, entry := range entries {
			folder, m = filepath.Join(parent, entry.Name()), manifest{}
			text, err := os.ReadFile(filepath.Join(folder, ManifestFile))
			if err == nil && yaml.Unmarshal(text, &m) == nil && m.Name == name && m.Type == rendererType {
				return folder, m, true
			}
		}
	}
	return "", manifest{}, false
}

// command prefers the entry for this system and architecture, then that for this system, then that for any.
func (m manifest) command() (platformCommand, bool) {
	for _, wanted := range []platformCommand{{OS: runtime.GOOS, Arch: runtime.GOARCH}, {OS: runtime.GOOS}, {}} {
		for _, c := range m.RuntimeConfig.Commands {
			if strings.EqualFold(c.OS, wanted.OS) && strings.EqualFold(c.Arch, wanted.Arch) {
				return c, true
			}
		}
	}
	return platformCommand{}, false
}
