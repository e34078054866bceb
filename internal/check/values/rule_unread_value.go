package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func unreadValueRule() finding.Rule {
	return finding.Rule{
		ID:       "unread-value",
		Class:    finding.Lost,
		Severity: finding.Error,
		Summary:  "The chart does not read a scheduling value, or reads only part of it",
		Explanation: "Helm accepts any key, and a chart ignores those that it does not know. The finding names the key that the chart " +
			"does read; moving the value there is an unsafe fix. It is a warning when the chart reads the key under a condition " +
			"that does not hold, and a note when the component is switched off.",
		Faulty:   "controller.nodeSelector:\n  pool: blue\n",
		Repaired: "controller:\n  nodeSelector:\n    pool: blue\n",
	}
}
