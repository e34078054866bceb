// Dist builds the release archives and their checksums. The same source and Go version give the same bytes.
//
// Usage, from the root of the repository:
//
//	go run ./internal/dist FOLDER OS/ARCH...
package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

const name = "helm-affinity"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: dist FOLDER OS/ARCH [OS/ARCH ...]")
	}
	folder := args[0]
	version, err := pluginVersion()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	var checksums bytes.Buffer
	for _, platform := range args[1:] {
		files, err := contents(platform)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		// Helm 3 wants plugin.yaml at the root of an archive. Helm 4 wants that of a local one
		// in a folder named as the archive is up to its version.
		for _, form := range []struct{ suffix, root string }{{"", ""}, {"-helm4", name + "/"}} {
			archive, err := pack(files, form.root)
			if err != nil {
				return err
			}
			file := fmt.Sprintf("%s-%s-%s%s.tgz", name, version, strings.ReplaceAll(platform, "/", "-"), form.suffix)
			if err := os.WriteFile(filepath.Join(folder, file), archive, 0o644); err != nil {
				return err
			}
			fmt.Fprintf(&checksums, "%x  %s\n", sha256.Sum256(archive), file)
			fmt.Println(filepath.Join(folder, file))
		}
	}
	return os.WriteFile(filepath.Join(folder, "checksums.txt"), checksums.Bytes(), 0o644)
}

func pluginVersion() (string, error) {
	plugin, err := yaml.ReadFile("plugin.yaml")
	if err != nil {
		return "", err
	}
	return plugin.GetString("version")
}

type file struct {
	path string
	mode fs.FileMode
	data []byte
}

// contents begins with plugin.yaml, since Helm 4 takes the first one in an archive for the plugin's own.
func contents(platform string) ([]file, error) {
	system, arch, _ := strings.Cut(platform, "/")
	files := []file{
		{path: "plugin.yaml", mode: 0o644},
		{path: "plugin.complete", mode: 0o755},
		{path: "postrenderer/helm4/plugin.yaml", mode: 0o644},
		{path: "README.md", mode: 0o644},
		{path: "scripts/install.sh", mode: 0o755},
	}
	for i := range files {
		var err error
		if files[i].data, err = os.ReadFile(files[i].path); err != nil {
			return nil, err
		}
	}
	program := "bin/" + name
	if system == "windows" {
		// Helm runs hooks with sh, which Windows may lack, and an archive has nothing to build.
		files[0].data, _, _ = bytes.Cut(files[0].data, []byte("hooks:\n"))
		program += ".exe"
	}
	binary, err := build(system, arch)
	return append(files, file{program, 0o755, binary}), err
}

func build(system, arch string) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	output := filepath.Join(scratch, name)
	cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output, ".")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, err
	}
	return os.ReadFile(output)
}

func pack(files []file, root string) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	add := func(path string, kind byte, mode fs.FileMode, data []byte) error {
		header := &tar.Header{Name: path, Typeflag: kind, Mode: int64(mode), Size: int64(len(data)), ModTime: time.Unix(0, 0)}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	}
	// Helm 3 makes no folder that the archive does not list.
	listed := map[string]bool{}
	for _, f := range files {
		path := root + f.path
		for i, c := range path {
			if folder := path[:i+1]; c == '/' && !listed[folder] {
				listed[folder] = true
				if err := add(folder, tar.TypeDir, 0o755, nil); err != nil {
					return nil, err
				}
			}
		}
		if err := add(path, tar.TypeReg, f.mode, f.data); err != nil {
			return nil, err
		}
	}
	err := cmp.Or(archive.Close(), compressed.Close())
	return out.Bytes(), err
}
