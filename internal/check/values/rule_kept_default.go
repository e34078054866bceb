package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func keptDefaultRule() finding.Rule {
	return finding.Rule{
		ID:       "kept-default",
		Class:    finding.Lost,
		Severity: finding.Warning,
		Summary:  "Merging keeps a hard rule that the values were meant to replace",
		Explanation: "Helm merges mappings, so `{}` removes nothing, and a preferred rule is added to the chart's required one. " +
			"Only `null` removes a key. The same holds between two values files.",
		Faulty:   "affinity:\n  podAntiAffinity: {}\n",
		Repaired: "affinity:\n  podAntiAffinity: null\n",
	}
}
