package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func invalidValueRule() finding.Rule {
	return finding.Rule{
		ID:          "invalid-value",
		Severity:    finding.Error,
		Summary:     "A value is not one of those that the field takes",
		Explanation: "Operators, effects and policies are case-sensitive. The finding lists the legal values.",
		Faulty: `tolerations:
  - key: reserved
    operator: exists
`,
		Repaired: `tolerations:
  - key: reserved
    operator: Exists
`,
	}
}
