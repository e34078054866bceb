package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func misdirectedValueRule() finding.Rule {
	return finding.Rule{
		ID:       "misdirected-value",
		Class:    finding.Misdirected,
		Severity: finding.Warning,
		Summary:  "The chart gives a valid value to the wrong workload, or renders it in the wrong place",
		Explanation: "The fault is the template's. In the example, the chart's worker reads `api.nodeSelector` and its API reads " +
			"`worker.nodeSelector`; until that is mended, give both keys the value.",
		Faulty:   "worker:\n  nodeSelector:\n    pool: batch\n",
		Repaired: "worker:\n  nodeSelector:\n    pool: batch\napi:\n  nodeSelector:\n    pool: batch\n",
	}
}
