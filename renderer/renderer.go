// Package renderer is helm-affinity as a post-renderer for programs that use Helm as a library.
package renderer

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/rules"
)

// Renderer checks rendered manifests. It fits the PostRenderer interface of Helm 3 and of Helm 4.
// The zero value refuses a release that has an error, and fixes nothing.
type Renderer struct {
	Options rules.Options
	// Name stands for the manifests in findings. It defaults to "<stdin>".
	Name string
	// Strict refuses a release that has a warning too.
	Strict bool
	// Report, if set, is given the result of each run, whether or not the release is refused.
	Report func(*rules.Result)
}

// RefusedError is the error of a run whose manifests must not be installed.
type RefusedError struct {
	// Findings are those that stand in the way.
	Findings []rules.Finding
}

func (e *RefusedError) Error() string {
	var text strings.Builder
	text.WriteString("helm-affinity refuses the release:")
	for i := range e.Findings {
		f := &e.Findings[i]
		fmt.Fprintf(&text, "\n%s:%d:%d: %s: %s [%s]", f.File, f.Line, f.Column, f.Severity, f.Message, f.Rule)
	}
	return text.String()
}

// Run gives all of the manifests, or none and an error: Helm deletes the live objects that an answer lacks.
// Whatever is not repaired comes back byte for byte.
func (r Renderer) Run(rendered *bytes.Buffer) (*bytes.Buffer, error) {
	source := rules.Source{Name: r.Name}
	if source.Name == "" {
		source.Name = "<stdin>"
	}
	if rendered != nil {
		source.Data = rendered.Bytes()
	}
	r.Options.PostRender = true
	result, err := rules.Check([]rules.Source{source}, r.Options)
	if err != nil {
		return nil, err
	}
	if r.Report != nil {
		r.Report(result)
	}
	if blocking := blocking(result, r.Strict); len(blocking) > 0 {
		return nil, &RefusedError{blocking}
	}
	if len(result.Changes) > 0 {
		source.Data = result.Changes[0].After
	}
	return bytes.NewBuffer(check.Answer(source.Data)), nil
}

func blocking(result *rules.Result, strict bool) []rules.Finding {
	var findings []rules.Finding
	for i := range result.Findings {
		if f := &result.Findings[i]; !f.Fixed() && (f.Severity == rules.Error || strict && f.Severity == rules.Warning) {
			findings = append(findings, *f)
		}
	}
	return findings
}
