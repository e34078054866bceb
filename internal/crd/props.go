package crd

import (
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

type props = apiextensions.JSONSchemaProps

// decoder reads an OpenAPI schema from its nodes, and keeps the first fault. The library's own way,
// through JSON and a versioned type, costs more than the rest of loading a CRD, and gives no lines.
type decoder struct{ err error }

func (d *decoder) fail(n *manifest.Node, format string, args ...any) {
	if d.err == nil {
		d.err = fmt.Errorf("line %d: %s", n.Line, fmt.Sprintf(format, args...))
	}
}

// expect reports whether a node has a type. Any other but null is a fault.
func (d *decoder) expect(n *manifest.Node, want manifest.Type) bool {
	found := manifest.TypeOf(n)
	if found != want && found != manifest.Null {
		d.fail(n, "found %s where %s belongs", found, want)
	}
	return found == want
}

func (d *decoder) entries(n *manifest.Node) []manifest.Entry {
	d.expect(n, manifest.Mapping)
	return manifest.Entries(n)
}

func (d *decoder) props(n *manifest.Node) (p props) {
	for _, e := range d.entries(n) {
		if manifest.TypeOf(e.Value) != manifest.Null && !d.structure(&p, e) && !d.constraint(&p, e) {
			d.extension(&p, e)
		}
	}
	return p
}

func (d *decoder) structure(p *props, e manifest.Entry) (known bool) {
	switch n := e.Value; e.Name {
	case "type":
		p.Type = d.typeName(n)
	case "properties":
		entries := d.entries(n)
		p.Properties = make(map[string]props, len(entries))
		for _, property := range entries {
			p.Properties[property.Name] = d.props(property.Value)
		}
	case "items":
		p.Items = &apiextensions.JSONSchemaPropsOrArray{Schema: new(d.props(n))}
	case "additionalProperties":
		p.AdditionalProperties = &apiextensions.JSONSchemaPropsOrBool{Allows: true}
		if manifest.TypeOf(n) == manifest.Bool {
			p.AdditionalProperties.Allows = d.flag(n)
		} else {
			p.AdditionalProperties.Schema = new(d.props(n))
		}
	case "nullable":
		p.Nullable = d.flag(n)
	case "default":
		p.Default = new(jsonValue(n))
	case "allOf":
		p.AllOf = listOf(d, n, d.props)
	case "anyOf":
		p.AnyOf = listOf(d, n, d.props)
	case "oneOf":
		p.OneOf = listOf(d, n, d.props)
	case "not":
		p.Not = new(d.props(n))
	case "$ref", "$schema", "id", "definitions", "dependencies", "patternProperties", "additionalItems":
		d.fail(e.Key, "Kubernetes does not support %s", e.Name)
	default:
		return false
	}
	return true
}

func (d *decoder) constraint(p *props, e manifest.Entry) (known bool) {
	switch n := e.Value; e.Name {
	case "required":
		p.Required = listOf(d, n, d.text)
	case "enum":
		p.Enum = listOf(d, n, jsonValue)
	case "format":
		p.Format = d.text(n)
	case "pattern":
		p.Pattern = d.text(n)
	case "minimum":
		p.Minimum = d.number(n)
	case "maximum":
		p.Maximum = d.number(n)
	case "exclusiveMinimum":
		p.ExclusiveMinimum = d.flag(n)
	case "exclusiveMaximum":
		p.ExclusiveMaximum = d.flag(n)
	case "multipleOf":
		p.MultipleOf = d.number(n)
	case "minLength":
		p.MinLength = d.count(n)
	case "maxLength":
		p.MaxLength = d.count(n)
	case "minItems":
		p.MinItems = d.count(n)
	case "maxItems":
		p.MaxItems = d.count(n)
	case "uniqueItems":
		p.UniqueItems = d.flag(n)
	case "minProperties":
		p.MinProperties = d.count(n)
	case "maxProperties":
		p.MaxProperties = d.count(n)
	default:
		return false
	}
	return true
}

// extension passes over what has no bearing on a verdict, such as a description.
func (d *decoder) extension(p *props, e manifest.Entry) {
	switch n := e.Value; e.Name {
	case "x-kubernetes-preserve-unknown-fields":
		p.XPreserveUnknownFields = new(d.flag(n))
	case "x-kubernetes-embedded-resource":
		p.XEmbeddedResource = d.flag(n)
	case "x-kubernetes-int-or-string":
		p.XIntOrString = d.flag(n)
	case "x-kubernetes-list-type":
		p.XListType = new(d.text(n))
	case "x-kubernetes-list-map-keys":
		p.XListMapKeys = listOf(d, n, d.text)
	case "x-kubernetes-map-type":
		p.XMapType = new(d.text(n))
	case "x-kubernetes-validations":
		p.XValidations = listOf(d, n, d.rule)
	}
}

func (d *decoder) rule(n *manifest.Node) (r apiextensions.ValidationRule) {
	for _, e := range d.entries(n) {
		switch e.Name {
		case "rule":
			r.Rule = d.text(e.Value)
		case "message":
			r.Message = d.text(e.Value)
		case "messageExpression":
			r.MessageExpression = d.text(e.Value)
		case "reason":
			r.Reason = new(apiextensions.FieldValueErrorReason(d.text(e.Value)))
		case "fieldPath":
			r.FieldPath = d.text(e.Value)
		case "optionalOldSelf":
			r.OptionalOldSelf = new(d.flag(e.Value))
		}
	}
	return r
}

func (d *decoder) typeName(n *manifest.Node) string {
	name := d.text(n)
	switch name {
	case "", "object", "array", "string", "integer", "number", "boolean":
	default:
		d.fail(n, "%q is not a type", name)
	}
	return name
}

func (d *decoder) text(n *manifest.Node) string {
	d.expect(n, manifest.String)
	return manifest.Text(n)
}

func (d *decoder) flag(n *manifest.Node) bool {
	return d.expect(n, manifest.Bool) && manifest.Value(n) == true
}

func (d *decoder) count(n *manifest.Node) *int64 {
	d.expect(n, manifest.Int)
	count, _ := manifest.Integer(n)
	return &count
}

func (d *decoder) number(n *manifest.Node) *float64 {
	if number, isFloat := manifest.Value(n).(float64); isFloat {
		return &number
	}
	return new(float64(*d.count(n)))
}

func jsonValue(n *manifest.Node) apiextensions.JSON { return manifest.Value(n) }

func listOf[T any](d *decoder, n *manifest.Node, read func(*manifest.Node) T) []T {
	d.expect(n, manifest.List)
	var list []T
	for _, item := range manifest.Items(n) {
		list = append(list, read(item))
	}
	return list
}
