// Package rules checks Kubernetes manifests for faults in their scheduling fields and schema, and repairs them.
package rules

import (
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/released"
)

// Check finds the faults in the sources, and makes the fixes that the options ask for.
// A fault in a source, bad YAML included, is a finding. An error means that the options are wrong.
func Check(sources []Source, opts Options) (*Result, error) {
	return released.Check[*Result](opts, (*check.CRDs)(opts.CRDs), (*check.Cluster)(opts.Cluster), func(opts check.Options) (*finding.Result, error) {
		return check.Run(inputs(sources), opts)
	})
}

func inputs(sources []Source) []check.Input {
	all := make([]check.Input, len(sources))
	for i, s := range sources {
		all[i] = check.Input{Name: s.Name, Data: s.Data}
	}
	return all
}

// CRDs is a set of CustomResourceDefinitions. Each is parsed when a resource first needs it, and then kept.
// Checks may share a set, also at the same time.
type CRDs check.CRDs

// ReadCRDs gives the CRDs in the sources, passing over any other documents. The sources' data must not change afterwards.
// It fails if a source is not text or they hold no CRD. A fault inside a CRD is a finding of the check that needs it.
func ReadCRDs(sources ...Source) (*CRDs, error) {
	crds, err := check.ReadCRDs(inputs(sources)...)
	return (*CRDs)(crds), err
}
