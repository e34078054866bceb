package crd

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func TestDecoderAgreesWithTheLibrary(t *testing.T) {
	node := parse(t, `
type: object
required: [a]
minProperties: 1
maxProperties: 9
x-kubernetes-map-type: atomic
x-kubernetes-embedded-resource: true
x-kubernetes-preserve-unknown-fields: true
x-kubernetes-validations:
- {rule: a, message: b, messageExpression: c, reason: FieldValueForbidden, fieldPath: .a, optionalOldSelf: true}
allOf: [{required: [a]}]
anyOf: [{required: [b]}]
oneOf: [{required: [c]}]
not: {required: [d]}
properties:
  a: {type: number, minimum: 1, maximum: 2.5, exclusiveMinimum: true, exclusiveMaximum: true, multipleOf: 0.5, nullable: true}
  b: {type: string, minLength: 1, maxLength: 2, pattern: x, format: date, enum: [x, 1, null], default: null}
  c: {type: array, minItems: 1, maxItems: 2, uniqueItems: true, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object}}
  d: {additionalProperties: {x-kubernetes-int-or-string: true}, default: {a: [1, 1.5]}}
  e: {additionalProperties: false}`)
	var external apiextensionsv1.JSONSchemaProps
	if err := json.Unmarshal(manifest.JSON(node), &external); err != nil {
		t.Fatal(err)
	}
	var want props
	if err := apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &want, nil); err != nil {
		t.Fatal(err)
	}
	var d decoder
	if got := d.props(node); d.err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, d.err, want)
	}
}

func TestOnlyDescriptionsAreDropped(t *testing.T) {
	const marked = `properties:
  description:
    description: |-  # drop
      One.  # drop

      description: two  # drop
    type: string
  a:
    description: "three  # drop
      four"  # drop
    default:
      description: kept
    enum:
    - b: c
      description: kept
    properties:
      description: {type: string}
`
	var want strings.Builder
	for line := range strings.Lines(marked) {
		if strings.Contains(line, "# drop") {
			line = "\n"
		}
		want.WriteString(line)
	}
	if got := string(withoutDescriptions([]byte(marked))); got != want.String() {
		t.Errorf("got\n%s", got)
	}
}
