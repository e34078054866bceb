package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func invalidObjectRule() finding.Rule {
	return finding.Rule{
		ID:       "invalid-object",
		Severity: finding.Error,
		Summary:  "A document has no apiVersion or no kind",
		Explanation: "Helm refuses a release that holds such a document. A file with no Kubernetes object at all is skipped " +
			"instead.",
		Faulty: `apiVersion: v1
metadata:
  name: web
`,
		Repaired: `apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
`,
	}
}

// reportUnidentified reports a document with no apiVersion or kind, unless the file is not Kubernetes' at all.
func (o *object) reportUnidentified() {
	if !o.PostRender && !o.document.source.namesAPIVersion() {
		o.skipped.Add(1)
		return
	}
	rule, missing := Rule{Rule: invalidObjectRule()}, "kind"
	if o.id.APIVersion == "" {
		missing = "apiVersion"
	}
	o.report(&rule, nil, finding.Finding{
		Message: "this document has no " + missing,
		Effect:  "Helm refuses the release.",
		Advice:  `Add it, or remove a "---" that cuts an object in two.`,
	})
}
