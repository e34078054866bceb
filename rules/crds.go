package rules

import (
	"github.com/helm-affinity/helm-affinity/internal/crd"
)

// CRDs is a set of CustomResourceDefinitions.
type CRDs struct{ sets []*crd.Set }

// findDefinition looks up the CRD of a custom resource.
func (o *object) findDefinition() {
	sets := append([]*crd.Set{o.document.source.crds}, o.run.crds...)
	o.definition, o.definitionErr = crd.Find(o.id.APIVersion, o.id.Kind, sets...)
}
