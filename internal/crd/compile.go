package crd

import (
	"errors"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// Schema is one version of a CRD, ready to judge resources. It is safe for concurrent use.
type Schema struct {
	origin      Error
	root        *schema.Type
	prunes      bool
	dropsStatus bool
	structure   *structural.Structural
	values      constraints
	rules       *celRules
}

// source is what a CRD says of one version.
type source struct {
	openAPI *manifest.Node
	// prunes is set when the server drops unknown fields.
	prunes bool
	// dropsStatus is set when status is a subresource, which a manifest cannot write.
	dropsStatus bool
}

func compile(from source) (*Schema, error) {
	if manifest.TypeOf(from.openAPI) == manifest.Null && from.prunes {
		return nil, errors.New("openAPIV3Schema is missing")
	}
	var d decoder
	decoded := d.props(from.openAPI)
	if d.err != nil {
		return nil, d.err
	}
	structure, err := structural.NewStructural(&decoded)
	if err != nil {
		return nil, err
	}
	for _, fault := range structural.ValidateStructural(nil, structure) {
		// A CRD that keeps unknown fields dates from before schemas had to be structural.
		if from.prunes || strings.HasSuffix(fault.Field, ".pattern") {
			return nil, fault
		}
	}
	_, openAPI, err := validation.NewSchemaValidator(&decoded)
	if err != nil {
		return nil, err
	}
	s := &Schema{prunes: from.prunes, dropsStatus: from.dropsStatus, structure: structure, values: constraints{openAPI}}
	s.root, s.rules = rootType(structure, from), extractRules(structure, true)
	return s, nil
}
