package check

import (
	"fmt"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// CRDs is a set of CustomResourceDefinitions. Each is parsed when a resource first needs it, and then kept.
// Checks may share a set, also at the same time.
type CRDs struct{ sets []*crd.Set }

// ReadCRDs gives the CRDs in the sources, passing over any other documents. The sources' data must not change afterwards.
// It fails if a source is not text or they hold no CRD. A fault inside a CRD is a finding of the check that needs it.
func ReadCRDs(sources ...Input) (*CRDs, error) {
	if len(sources) == 0 {
		return &CRDs{}, nil
	}
	files, names := make([]*manifest.File, len(sources)), make([]string, len(sources))
	for i, s := range sources {
		names[i] = s.Name
		var err error
		if files[i], err = manifest.Decode(s.Name, s.Data); err != nil {
			return nil, fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	set := crd.NewSet(files...)
	if set.IsEmpty() {
		return nil, fmt.Errorf("no CustomResourceDefinition in %s", finding.Clip(strings.Join(names, ", ")))
	}
	if err := set.Vet(); err != nil {
		return nil, err
	}
	return &CRDs{sets: []*crd.Set{set}}, nil
}
