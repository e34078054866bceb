package schema

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/xeipuuv/gojsonschema"
)

// validators memoises the compiled JSON Schema of each role.
var validators [Spread + 1]struct {
	once   sync.Once
	schema *gojsonschema.Schema
	err    error
}

// ValidateBlock holds a value, as encoding/json would take it, to the JSON Schema of a scheduling block:
// the newest Kubernetes type and the ranges that the server adds. It shares no code with Walk,
// which makes it a second opinion on a repair. The error lists every problem.
func ValidateBlock(role Role, value any) error {
	if !role.IsBlock() {
		return errors.New("not a scheduling block")
	}
	v := &validators[role]
	v.once.Do(func() {
		v.schema, v.err = gojsonschema.NewSchema(gojsonschema.NewGoLoader(toJSONSchema(Block(role), "", false)))
	})
	if v.err != nil {
		return fmt.Errorf("compile the schema of %s: %w", role.Key(), v.err)
	}
	result, err := v.schema.Validate(gojsonschema.NewGoLoader(value))
	if err != nil {
		return fmt.Errorf("validate %s: %w", role.Key(), err)
	}
	if result.Valid() {
		return nil
	}
	problems := make([]string, 0, len(result.Errors()))
	for _, problem := range result.Errors() {
		problems = append(problems, problem.Field()+": "+problem.Description())
	}
	slices.Sort(problems) // The library's order changes between runs.
	return errors.New(strings.Join(problems, "; "))
}

// jsonSchema has no $ref, by design: gojsonschema would fetch one from the network or the disk.
type jsonSchema struct {
	Type       []string               `json:"type"`
	Properties map[string]*jsonSchema `json:"properties,omitempty"`
	// AdditionalProperties is false or a *jsonSchema.
	AdditionalProperties any         `json:"additionalProperties,omitempty"`
	Required             []string    `json:"required,omitempty"`
	Items                *jsonSchema `json:"items,omitempty"`
	Enum                 []*string   `json:"enum,omitempty"`
	Minimum              int         `json:"minimum,omitempty"`
	Maximum              int         `json:"maximum,omitempty"`
	MinItems             int         `json:"minItems,omitempty"`
	MinLength            int         `json:"minLength,omitempty"`
}

// toJSONSchema converts the type of the field named key. The server reads a null as unset, so only a required value refuses one.
func toJSONSchema(t *Type, key string, required bool) *jsonSchema {
	s := rangeOf(key)
	switch t.Kind {
	case Object:
		s.Type, s.Required, s.AdditionalProperties = []string{"object"}, t.Required, false
		s.Properties = make(map[string]*jsonSchema, len(t.Fields))
		for name, field := range t.Fields {
			s.Properties[name] = toJSONSchema(field, name, slices.Contains(t.Required, name))
		}
	case Map:
		s.Type, s.AdditionalProperties = []string{"object"}, toJSONSchema(t.Elem, "", false)
	case List:
		s.Type, s.Items = []string{"array"}, toJSONSchema(t.Elem, "", len(t.Elem.Required) > 0)
	case Integer:
		s.Type = []string{"integer"}
	default: // Scheduling blocks have no other scalar.
		s.Type = []string{"string"}
	}
	for i := range t.Enum {
		s.Enum = append(s.Enum, &t.Enum[i])
	}
	if !required {
		s.Type = append(s.Type, "null")
		if s.Enum != nil {
			s.Enum = append(s.Enum, nil)
		}
	}
	return s
}

// rangeOf gives the limits that the server puts on a field and does not publish.
func rangeOf(key string) *jsonSchema {
	switch key {
	case "weight":
		return &jsonSchema{Minimum: 1, Maximum: 100}
	case "maxSkew", "minDomains":
		return &jsonSchema{Minimum: 1}
	case "nodeSelectorTerms":
		return &jsonSchema{MinItems: 1}
	case "topologyKey":
		return &jsonSchema{MinLength: 1}
	default:
		return &jsonSchema{}
	}
}
