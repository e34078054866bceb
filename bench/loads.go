//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// load is a file or folder for both programs to check.
type load struct {
	name, path string
	bytes      int
}

// prepare derives the loads from the YAML files of a folder. It holds little in memory at a time,
// since Linux counts this process's peak towards that of the programs it starts.
func prepare(folder, scratch string) ([]load, error) {
	paths, err := filepath.Glob(filepath.Join(folder, "*.yaml"))
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("%s holds no .yaml file", folder)
	}
	whole := load{name: "the folder as it is", path: folder}
	stripped := load{name: "the folder without its CRDs", path: filepath.Join(scratch, "stripped")}
	if err := os.Mkdir(stripped.path, 0o700); err != nil {
		return nil, err
	}
	var files []load
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		rest := withoutCRDs(data)
		if err := os.WriteFile(filepath.Join(stripped.path, filepath.Base(path)), rest, 0o600); err != nil {
			return nil, err
		}
		whole.bytes, stripped.bytes = whole.bytes+len(data), stripped.bytes+len(rest)
		files = append(files, load{"its median file, " + filepath.Base(path), path, len(data)})
	}
	slices.SortFunc(files, func(a, b load) int { return cmp.Compare(a.bytes, b.bytes) })
	loads := []load{stripped, whole, files[len(files)/2]}
	for _, count := range []int{10_000, 100_000} {
		small, err := smallDocuments(count, scratch)
		if err != nil {
			return nil, err
		}
		loads = append(loads, small)
	}
	return loads, nil
}

func withoutCRDs(stream []byte) []byte {
	separator := []byte("\n---")
	return bytes.Join(slices.DeleteFunc(bytes.Split(stream, separator), func(document []byte) bool {
		return bytes.Contains(document, []byte("\nkind: CustomResourceDefinition"))
	}), separator)
}

func smallDocuments(count int, scratch string) (load, error) {
	l := load{name: fmt.Sprintf("%d small documents", count), path: filepath.Join(scratch, fmt.Sprintf("%d.yaml", count))}
	file, err := os.Create(l.path)
	if err != nil {
		return l, err
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	for i := range count {
		written, _ := fmt.Fprintf(out, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: config-%d\ndata:\n  mode: fast\n", i)
		l.bytes += written
	}
	return l, out.Flush()
}
