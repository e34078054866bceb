package rules

func invalidObjectRule() Rule {
	return Rule{
		ID:       "invalid-object",
		Severity: Error,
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
