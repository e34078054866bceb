package check

import (
	"errors"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func invalidYAMLRule() finding.Rule {
	return finding.Rule{
		ID:       "invalid-yaml",
		Class:    finding.Unreadable,
		Severity: finding.Error,
		Summary:  "The input is not YAML that Kubernetes can read",
		Explanation: "The finding names the first line that cannot be read. In a chart, the usual cause is `indent` where " +
			"`nindent` belongs. Bytes that are not UTF-8 or UTF-16 are reported here too.",
		Faulty: `tolerations:
      - key: reserved
    operator: Exists
`,
		Repaired: `tolerations:
  - key: reserved
    operator: Exists
`,
	}
}

func syntaxFinding(file string, err error) finding.Finding {
	rule := invalidYAMLRule()
	f := finding.Finding{Place: finding.Place{File: file}, Message: "not valid YAML: " + err.Error(), Effect: "Neither Helm nor Kubernetes can read this document."}
	if syntax, ok := errors.AsType[*manifest.SyntaxError](err); ok {
		f.Message, f.Line, f.Column = "not valid YAML: "+syntax.Cause, syntax.Line, max(syntax.Column, 1)
		switch {
		case syntax.Limit:
			rule, f.Message, f.Effect = limitExceededRule(), syntax.Cause, "The input was not checked."
		case syntax.Template:
			f.Advice = "Render the template first, or quote the expression."
		case strings.HasPrefix(syntax.Cause, "did not find expected"), strings.HasSuffix(syntax.Cause, "not allowed in this context"):
			f.Advice = "Check the indentation of this line and the one above. In a template, toYaml needs nindent."
		}
	}
	return rule.Finding(f)
}
