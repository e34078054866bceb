package crd

import (
	"slices"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// rootType converts the schema of a whole resource.
func rootType(s *structural.Structural, from source) *schema.Type {
	root := *s
	root.Type, root.XEmbeddedResource = "object", true
	t := converter{from.prunes}.convert(&root, false)
	if from.dropsStatus && t.Kind == schema.Object {
		t.Fields["status"] = &schema.Type{}
	}
	return t
}

type converter struct{ prunes bool }

// convert gives a new type. open says that a list around it keeps unknown fields, which holds for its items.
func (c converter) convert(s *structural.Structural, open bool) *schema.Type {
	if s == nil {
		return &schema.Type{}
	}
	if s.XIntOrString {
		return &schema.Type{Kind: schema.IntOrString}
	}
	open = open || s.XPreserveUnknownFields || !c.prunes
	switch s.Type {
	case "object":
		return c.convertObject(s, open)
	case "array":
		return &schema.Type{Kind: schema.List, Elem: c.convert(s.Items, open)}
	case "string":
		return &schema.Type{Kind: schema.String, Enum: enumOf(s)}
	case "integer":
		return &schema.Type{Kind: schema.Integer}
	case "number":
		return &schema.Type{Kind: schema.Number}
	case "boolean":
		return &schema.Type{Kind: schema.Boolean}
	default:
		return &schema.Type{}
	}
}

func (c converter) convertObject(s *structural.Structural, open bool) *schema.Type {
	if s.AdditionalProperties != nil && len(s.Properties) == 0 && !s.XEmbeddedResource {
		return &schema.Type{Kind: schema.Map, Elem: c.convertValue(s.AdditionalProperties.Structural)}
	}
	t := &schema.Type{Kind: schema.Object, Open: open || s.AdditionalProperties != nil, Fields: map[string]*schema.Type{}}
	for name, property := range s.Properties {
		field := c.convertValue(&property)
		// A nullable field may be required too, but a null meets that. Validate reports it when absent.
		if !takesNull(&property) && s.ValueValidation != nil && slices.Contains(s.ValueValidation.Required, name) {
			t.Required = append(t.Required, name)
		}
		assignRole(name, field)
		t.Fields[name] = field
	}
	slices.Sort(t.Required)
	if s.XEmbeddedResource {
		t.Fields["apiVersion"] = &schema.Type{Kind: schema.String}
		t.Fields["kind"] = &schema.Type{Kind: schema.String}
		t.Fields["metadata"] = schema.Metadata(schema.Newest)
	}
	return t
}

// convertValue converts what stands under a key, named or not.
func (c converter) convertValue(s *structural.Structural) *schema.Type {
	t := c.convert(s, false)
	t.RejectsNull = t.Kind != schema.Any && !takesNull(s)
	return t
}

func takesNull(s *structural.Structural) bool { return s.Nullable || s.Default.Object != nil }

func enumOf(s *structural.Structural) []string {
	if s.ValueValidation == nil {
		return nil
	}
	var values []string
	for _, value := range s.ValueValidation.Enum {
		if text, ok := value.Object.(string); ok {
			values = append(values, text)
		}
	}
	return values
}
