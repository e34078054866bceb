package render

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"helm.sh/helm/v3/pkg/chart"
)

// Violation is a value that a chart's values.schema.json refuses.
type Violation struct {
	// Keys lead to the value from the root of the values; list indexes are in decimal.
	Keys  []string
	Cause string
}

// schemas validates values with Helm's validator. Unlike Helm, it compiles each schema once,
// and follows no reference to a file or over the network.
type schemas struct {
	compiled sync.Map // the schema's first byte, which copies of a chart share -> func() (*jsonschema.Schema, error)
}

func (s *schemas) validate(c *chart.Chart, values Values, keys []string) ([]Violation, error) {
	var violations []Violation
	if len(c.Schema) > 0 {
		once, _ := s.compiled.LoadOrStore(&c.Schema[0], sync.OnceValues(func() (*jsonschema.Schema, error) { return compile(c.Schema) }))
		schema, err := once.(func() (*jsonschema.Schema, error))()
		if err != nil {
			return nil, fmt.Errorf("values.schema.json of %s: %w", c.Name(), err)
		}
		if schema != nil {
			if refusal, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(values)); ok {
				violations = violationsOf(refusal, keys)
			}
		}
	}
	for _, sub := range c.Dependencies() {
		if own, ok := values[sub.Name()].(Values); ok {
			more, err := s.validate(sub, own, slices.Concat(keys, []string{sub.Name()}))
			if err != nil {
				return nil, err
			}
			violations = append(violations, more...)
		}
	}
	slices.SortFunc(violations, func(a, b Violation) int {
		return slices.Compare(append(slices.Clip(a.Keys), a.Cause), append(slices.Clip(b.Keys), b.Cause))
	})
	return violations, nil
}

// compile gives nil for a schema that refers to another document.
func compile(data []byte) (*jsonschema.Schema, error) {
	const url = "file:///values.schema.json"
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	if err := compiler.AddResource(url, document); err != nil {
		return nil, err
	}
	schema, err := compiler.Compile(url)
	if _, outside := errors.AsType[*jsonschema.LoadURLError](err); outside {
		return nil, nil
	}
	return schema, err
}

func violationsOf(refusal *jsonschema.ValidationError, keys []string) []Violation {
	if len(refusal.Causes) == 0 {
		cause := refusal.ErrorKind.LocalizedString(message.NewPrinter(language.English))
		return []Violation{{slices.Concat(keys, refusal.InstanceLocation), strings.TrimSpace(cause)}}
	}
	var violations []Violation
	for _, cause := range refusal.Causes {
		violations = append(violations, violationsOf(cause, keys)...)
	}
	return violations
}
