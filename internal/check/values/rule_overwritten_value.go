package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func overwrittenValueRule() finding.Rule {
	return finding.Rule{
		ID:       "overwritten-value",
		Class:    finding.Lost,
		Severity: finding.Error,
		Summary:  "A scheduling value is overwritten",
		Explanation: "The chart prints a rule of its own, usually a preset, over yours; or a key is written twice in the values, " +
			"and Helm keeps only the last.",
		Faulty:   "controller:\n  nodeSelector:\n    pool: blue\ncontroller:\n  replicas: 2\n",
		Repaired: "controller:\n  nodeSelector:\n    pool: blue\n  replicas: 2\n",
	}
}
