package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// walkYAML visits the YAML and JSON files below a folder, in order. It passes over what is hidden, and it follows
// a link to a file but never to a folder, so that it can neither loop nor wander off.
func walkYAML(folder string, enter func(folder string) bool, visit func(path, resolved string) error) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return unreadable(folder, err)
	}
	realFolder := realPath(folder)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(folder, name)
		switch {
		case strings.HasPrefix(name, "."), name == "node_modules":
		case entry.IsDir():
			if enter(path) {
				err = walkYAML(path, enter, visit)
			}
		case !hasYAMLName(name):
		case entry.Type().IsRegular():
			err = visit(path, filepath.Join(realFolder, name))
		case isRegularFile(path):
			err = visit(path, realPath(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasYAMLName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) || isKustomizationName(name)
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// realPath gives the one name that all paths to a file share, or the path itself if there is none.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			return resolved
		}
	}
	return path
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
