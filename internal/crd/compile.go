package crd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/runtime"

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
	values      validation.SchemaValidator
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
	props, err := decodeProps(from.openAPI)
	if err != nil {
		return nil, err
	}
	s := &Schema{prunes: from.prunes, dropsStatus: from.dropsStatus}
	if s.structure, err = structural.NewStructural(props); err != nil {
		return nil, err
	}
	if err := vet(s.structure, from.prunes); err != nil {
		return nil, err
	}
	if s.values, _, err = validation.NewSchemaValidator(props); err != nil {
		return nil, err
	}
	s.root = rootType(s.structure, from)
	s.rules = extractRules(s.structure, true)
	return s, nil
}

func decodeProps(openAPI *manifest.Node) (*apiextensions.JSONSchemaProps, error) {
	fields, isMapping := manifest.Value(openAPI).(map[string]any)
	if !isMapping && manifest.TypeOf(openAPI) != manifest.Null {
		return nil, fmt.Errorf("openAPIV3Schema is %s", manifest.TypeOf(openAPI))
	}
	var external apiextensionsv1.JSONSchemaProps
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &external); err != nil {
		return nil, err
	}
	var props apiextensions.JSONSchemaProps
	err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &props, nil)
	return &props, err
}

// vet finds the faults of a schema that the validator would otherwise blame on every resource.
func vet(root *structural.Structural, prunes bool) error {
	for _, fault := range structural.ValidateStructural(nil, root) {
		// A CRD that keeps unknown fields dates from before schemas had to be structural.
		if prunes || strings.HasSuffix(fault.Field, ".pattern") {
			return fault
		}
	}
	var err error
	visitor := structural.Visitor{Structural: func(s *structural.Structural) bool {
		if !slices.Contains([]string{"", "object", "array", "string", "integer", "number", "boolean"}, s.Type) {
			err = fmt.Errorf("%q is not a type", s.Type)
		}
		return false
	}}
	visitor.Visit(root)
	return err
}
