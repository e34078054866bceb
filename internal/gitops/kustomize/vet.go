package kustomize

import (
	"bytes"
	"fmt"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// vet refuses YAML with aliases that our own parser refuses. Kustomize expands them without a limit,
// and a cycle overflows its stack, which nothing can recover from.
func vet(data []byte) error {
	if !bytes.ContainsRune(data, '&') || !bytes.ContainsRune(data, '*') {
		return nil
	}
	file, err := manifest.Decode("", data)
	if err != nil {
		return err
	}
	for document := range file.Documents() {
		if _, err := document.Parse(); err != nil {
			return err
		}
	}
	return nil
}

func vetPatches(patches []types.Patch) error {
	for _, patch := range patches {
		if err := vet([]byte(patch.Patch)); err != nil {
			return fmt.Errorf("a patch is not valid YAML: %w", err)
		}
	}
	return nil
}
