package crd

import (
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// constraints is the server's validator of values, but gives up on a list or map that has maxProblems faults already.
// The library compares each fault with all before it, which takes minutes for 50,000.
type constraints struct{ schema *spec.Schema }

func (c constraints) Validate(value any, _ ...validation.ValidationOption) *validate.Result {
	return validate.NewSchemaValidator(c.schema, nil, "", strfmt.Default, countingFaults).Validate(value)
}

// countingFaults makes a validator count the faults of its children, and those the faults of theirs.
func countingFaults(options *validate.SchemaValidatorOptions) {
	faults := new(int)
	child := func(schema *spec.Schema, root any, path string, formats strfmt.Registry) validate.ValueValidator {
		return counted{validate.NewSchemaValidator(schema, root, path, formats, countingFaults), faults}
	}
	options.NewValidatorForField = func(_ string, schema *spec.Schema, root any, path string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		return child(schema, root, path, formats)
	}
	options.NewValidatorForIndex = func(_ int, schema *spec.Schema, root any, path string, formats strfmt.Registry, _ ...validate.Option) validate.ValueValidator {
		return child(schema, root, path, formats)
	}
}

type counted struct {
	*validate.SchemaValidator
	faults *int
}

func (c counted) Validate(value any) *validate.Result {
	if *c.faults >= maxProblems {
		return &validate.Result{}
	}
	result := c.SchemaValidator.Validate(value)
	*c.faults += len(result.Errors)
	return result
}
