package crd

import (
	"context"
	"maps"
	"slices"
	"sync"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// celRules holds a schema's CEL rules in the shape of the schema. The server compiles them all at
// once, at about a millisecond each; here a field's rules are compiled when a resource first has it.
type celRules struct {
	// own is nil where only fields further down have rules.
	own        func() *cel.Validator
	properties map[string]*celRules
	// elem is for the items of a list or the values of a map.
	elem *celRules
}

// extractRules takes the rules out of a schema. It gives nil if there are none.
func extractRules(s *structural.Structural, isRoot bool) *celRules {
	if s == nil {
		return nil
	}
	rules := &celRules{elem: extractRules(elemOf(s), false), properties: map[string]*celRules{}}
	for name, property := range s.Properties {
		if below := extractRules(&property, false); below != nil {
			rules.properties[name], s.Properties[name] = below, property
		}
	}
	if len(s.XValidations) > 0 {
		withRules := *s
		rules.own = sync.OnceValue(func() *cel.Validator {
			return cel.NewValidator(&withRules, isRoot || withRules.XEmbeddedResource, celconfig.PerCallLimit)
		})
		s.XValidations = nil
	}
	if rules.own == nil && rules.elem == nil && len(rules.properties) == 0 {
		return nil
	}
	return rules
}

func elemOf(s *structural.Structural) *structural.Structural {
	if s.AdditionalProperties != nil {
		return s.AdditionalProperties.Structural
	}
	return s.Items
}

// celRun is the evaluation of one resource, within the server's cost budget.
type celRun struct {
	budget int64
	faults field.ErrorList
}

func (rules *celRules) validate(resource map[string]any) field.ErrorList {
	run := celRun{budget: celconfig.RuntimeCELCostBudget}
	run.visit(rules, nil, resource)
	return run.faults
}

func (run *celRun) visit(rules *celRules, path *field.Path, value any) {
	if rules == nil || value == nil || run.budget < 0 {
		return
	}
	if rules.own != nil {
		var faults field.ErrorList
		faults, run.budget = rules.own().Validate(context.Background(), path, nil, value, nil, run.budget)
		run.faults = append(run.faults, faults...)
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			run.visit(rules.elem, path.Index(i), item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			run.visit(rules.properties[key], path.Child(key), value[key])
			run.visit(rules.elem, path.Key(key), value[key])
		}
	}
}
