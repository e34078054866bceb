package check

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// anyVersion reports whether the object's built-in type passes a test at some embedded version.
func (o *object) anyVersion(test func(*schema.Type) bool) bool {
	if o.builtin && o.shapes == nil {
		for _, version := range schema.Versions() {
			o.shapes = append(o.shapes, schema.Builtin(version, o.id.APIVersion, o.id.Kind))
		}
	}
	return slices.ContainsFunc(o.shapes, func(t *schema.Type) bool { return t != nil && test(t) })
}

// someVersionHas reports whether a path is a field of the object's kind at some embedded version.
func (o *object) someVersionHas(at manifest.Path) bool {
	return o.anyVersion(func(t *schema.Type) bool { return t.At(at) != nil })
}

// acceptsMisfit tests whether another version of a kind has no quarrel with the value at a misfit's path.
func acceptsMisfit(m schema.Misfit) func(*schema.Type) bool {
	return func(root *schema.Type) bool {
		switch t := root.At(m.Path); {
		case t == nil:
			return false
		case m.Problem == schema.MissingField:
			return !slices.Contains(root.At(m.Path.Parent()).Required, m.Path.LastKey())
		case m.Problem == schema.WrongType || m.Problem == schema.NotInEnum:
			return len(schema.Walk(m.Value, t)) == 0
		default:
			return m.Problem == schema.UnknownKey
		}
	}
}
