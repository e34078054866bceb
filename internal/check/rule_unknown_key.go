package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func unknownKeyRule() finding.Rule {
	return finding.Rule{
		ID:       "unknown-key",
		Class:    finding.UnknownKey,
		Severity: finding.Warning,
		Summary:  "A key is not in the schema and has no evident place",
		Explanation: "It may be newer than the embedded schemas, so this is a warning, unless the key holds a scheduling rule " +
			"that would be lost.",
		Faulty: `spreadEvenly: true
nodeSelector:
  pool: batch
`,
		Repaired: `nodeSelector:
  pool: batch
`,
	}
}
