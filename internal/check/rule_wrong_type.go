package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// WrongTypeRule is also what the reader of a release reports for a source of values.
func WrongTypeRule() finding.Rule {
	return finding.Rule{
		ID:       "wrong-type",
		Class:    finding.WrongType,
		Severity: finding.Error,
		Summary:  "A value has the wrong type",
		Explanation: "A missing or surplus dash turns a list into a mapping or the reverse. Kubernetes reads unquoted `yes`, " +
			"`on` and `1.10` as a boolean or a number.",
		Faulty: `tolerations:
  key: reserved
  operator: Exists
`,
		Repaired: `tolerations:
  - key: reserved
    operator: Exists
`,
	}
}
