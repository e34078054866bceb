package cli

import (
	"fmt"
	"os"

	"github.com/helm-affinity/helm-affinity/internal/check"
)

// readCRDs reads the files and folders that --crds and the settings name.
func readCRDs(paths []string) ([]check.Input, error) {
	var sources []check.Input
	add := func(path, _ string) error {
		source, err := readFile(path)
		sources = append(sources, source)
		return err
	}
	for _, path := range paths {
		var err error
		if info, statErr := os.Stat(path); statErr == nil && info.IsDir() {
			err = walkYAML(path, func(string) bool { return true }, add)
		} else {
			err = add(path, path)
		}
		if err != nil {
			return nil, fmt.Errorf("CRDs: %w", err)
		}
	}
	return sources, nil
}

func (j *job) loadCRDs(paths []string) error {
	sources, err := readCRDs(paths)
	if err != nil {
		return err
	}
	if j.options.CRDs, err = check.ReadCRDs(sources...); err != nil {
		return fmt.Errorf("CRDs: %w", err)
	}
	return nil
}
