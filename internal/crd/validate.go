package crd

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/listtype"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/objectmeta"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/pruning"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// maxProblems bounds the work of placing faults in a resource that has thousands.
const maxProblems = 100

// Problem is a reason for which the API server refuses a custom resource.
type Problem struct {
	// Path leads to the value at fault, or to the place of a missing one.
	Path manifest.Path
	// Detail is the constraint, or the message that the CRD gives for it. It leaves the value out.
	Detail string
	// Shape is set for a wrong type, a missing field or a value outside an enum, which schema.Walk mostly finds too.
	Shape bool
}

// Validate takes the steps that the API server takes on creating the resource. Its error is an
// *Error, for a CEL rule that does not compile; the problems still hold.
func (s *Schema) Validate(root *manifest.Node) ([]Problem, error) {
	resource, _ := manifest.Value(root).(map[string]any)
	if s.prunes {
		pruning.PruneWithOptions(resource, s.structure, true, structural.UnknownFieldPathOptions{})
		defaulting.PruneNonNullableNullsWithoutDefaults(resource, s.structure)
	}
	defaulting.Default(resource, s.structure)
	if s.dropsStatus {
		delete(resource, "status")
	}
	faults := validation.ValidateCustomResource(nil, resource, s.values)
	faults = append(faults, objectmeta.Validate(context.Background(), nil, resource, s.structure, false)...)
	faults = append(faults, listtype.ValidateListSetsAndMaps(nil, s.structure, resource)...)
	if !slices.ContainsFunc(faults, blocksRules) {
		faults = append(faults, s.rules.validate(resource)...)
	}
	return s.explainAll(root, faults)
}

func (s *Schema) explainAll(root *manifest.Node, faults field.ErrorList) (problems []Problem, err error) {
	// The library's order changes between runs.
	slices.SortFunc(faults, compareFaults)
	faults = slices.CompactFunc(faults, func(a, b *field.Error) bool { return compareFaults(a, b) == 0 })
	for _, fault := range faults[:min(len(faults), maxProblems)] {
		switch {
		case strings.HasPrefix(fault.Detail, "rule compile"):
			_, cause, _ := strings.Cut(fault.Detail, ": ")
			cause, _, _ = strings.Cut(cause, "\n")
			failure := s.origin
			failure.Cause = "has a CEL rule that does not compile: " + cause
			err = &failure
		case strings.Contains(fault.Detail, "(allOf)"):
			// It only sums up other faults.
		default:
			problems = append(problems, explain(root, fault))
		}
	}
	return problems, err
}

func compareFaults(a, b *field.Error) int {
	return cmp.Or(cmp.Compare(a.Field, b.Field), cmp.Compare(a.Detail, b.Detail))
}

// blocksRules reports whether the server leaves CEL rules unevaluated after such a fault.
func blocksRules(fault *field.Error) bool {
	return isShape(fault) || fault.Type == field.ErrorTypeTooLong || fault.Type == field.ErrorTypeTooMany
}

func isShape(fault *field.Error) bool {
	return fault.Type == field.ErrorTypeTypeInvalid || fault.Type == field.ErrorTypeRequired || fault.Type == field.ErrorTypeNotSupported
}

func explain(root *manifest.Node, fault *field.Error) Problem {
	where, detail, shape := fault.Field, fault.Detail, isShape(fault)
	if where == "<nil>" {
		where = ""
		// The faults of anyOf, oneOf and not have their path only in their text.
		if quoted, err := strconv.QuotedPrefix(detail); err == nil {
			where, detail, shape = strings.Trim(quoted, `"`), strings.TrimSpace(detail[len(quoted):]), true
		}
	}
	if _, constraint, found := strings.Cut(detail, " in body "); found {
		detail, _, _ = strings.Cut(constraint, `: "`)
	}
	if detail == "" {
		detail = strings.ToLower(fault.Type.String())
	}
	return Problem{Path: locate(root, where), Detail: strings.Join(strings.Fields(detail), " "), Shape: shape}
}

// locate reads one of the server's paths. They do not escape the dots in keys, so the resource has to tell where a key ends.
func locate(n *manifest.Node, where string) manifest.Path {
	var path manifest.Path
	for where != "" {
		where = strings.TrimPrefix(where, ".")
		step, rest, found := firstStep(n, where)
		if !found {
			return path.Key(where)
		}
		_, n = manifest.At(n, step)
		path, where = path.Join(step), rest
	}
	return path
}

func firstStep(n *manifest.Node, where string) (step manifest.Path, rest string, found bool) {
	if bracketed, isBracket := strings.CutPrefix(where, "["); isBracket {
		inside, after, _ := strings.Cut(bracketed, "]")
		if index, err := strconv.Atoi(inside); err == nil && manifest.TypeOf(n) == manifest.List {
			return step.Index(index), after, true
		}
		return step.Key(inside), after, true
	}
	for _, entry := range manifest.Entries(n) {
		after, ok := strings.CutPrefix(where, entry.Name)
		if ok && (after == "" || after[0] == '.' || after[0] == '[') && (!found || len(after) < len(rest)) {
			step, rest, found = manifest.Keys(entry.Name), after, true
		}
	}
	return step, rest, found
}
