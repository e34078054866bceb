package usage

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Vocabulary is the keys that a chart declares, in its defaults or in values.schema.json. It is not safe for concurrent use.
type Vocabulary struct {
	chart *Chart
	// schemas holds those that were needed so far, by the index of their chart in Scopes.
	schemas map[int]*valuesSchema
}

// NewVocabulary parses nothing.
func NewVocabulary(chart *Chart) *Vocabulary { return &Vocabulary{chart, map[int]*valuesSchema{}} }

// KeysUnder lists the keys that are declared directly below a path.
func (v *Vocabulary) KeysUnder(path manifest.Path) []string {
	value, _ := LookUp(v.chart.Defaults, path)
	defaults, _ := value.(render.Values)
	keys := slices.Collect(maps.Keys(defaults))
	for _, s := range v.schemasAt(path) {
		keys = slices.AppendSeq(keys, maps.Keys(s.Properties))
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// schemasAt gives all that the charts around a path say of it.
func (v *Vocabulary) schemasAt(path manifest.Path) (found []*valuesSchema) {
	for i, scope := range v.chart.Scopes {
		if len(scope.Schema) == 0 || !path.HasPrefix(manifest.Keys(scope.Keys...)) {
			continue
		}
		if v.schemas[i] == nil {
			v.schemas[i] = &valuesSchema{}
			// A part of another type, such as the schema `true`, names no keys, and Unmarshal goes on after it.
			_ = json.Unmarshal(scope.Schema, v.schemas[i])
		}
		root := v.schemas[i]
		level := root.withParts(nil, root)
		for _, step := range path[len(scope.Keys):] {
			var below []*valuesSchema
			for _, s := range level {
				below = root.withParts(below, s.at(step))
			}
			level = below
		}
		found = append(found, level...)
	}
	return found
}

// valuesSchema is the part of a JSON schema that names keys.
type valuesSchema struct {
	Properties           map[string]*valuesSchema `json:"properties"`
	AdditionalProperties *valuesSchema            `json:"additionalProperties"`
	Items                *valuesSchema            `json:"items"`
	AllOf                []*valuesSchema          `json:"allOf"`
	AnyOf                []*valuesSchema          `json:"anyOf"`
	OneOf                []*valuesSchema          `json:"oneOf"`
	Ref                  string                   `json:"$ref"`
	Defs                 map[string]*valuesSchema `json:"$defs"`
	Definitions          map[string]*valuesSchema `json:"definitions"`
}

func (s *valuesSchema) at(step manifest.Step) *valuesSchema {
	if step.IsIndex() {
		return s.Items
	} else if property := s.Properties[step.Key]; property != nil {
		return property
	}
	return s.AdditionalProperties
}

// withParts adds a schema of the document s, and those that it is made of.
func (s *valuesSchema) withParts(found []*valuesSchema, whole *valuesSchema) []*valuesSchema {
	if whole == nil || slices.Contains(found, whole) {
		return found
	}
	found = append(found, whole)
	for _, part := range slices.Concat(whole.AllOf, whole.AnyOf, whole.OneOf, []*valuesSchema{s.definition(whole.Ref)}) {
		found = s.withParts(found, part)
	}
	return found
}

func (s *valuesSchema) definition(ref string) *valuesSchema {
	if name, found := strings.CutPrefix(ref, "#/$defs/"); found {
		return s.Defs[name]
	} else if name, found := strings.CutPrefix(ref, "#/definitions/"); found {
		return s.Definitions[name]
	}
	return nil
}
