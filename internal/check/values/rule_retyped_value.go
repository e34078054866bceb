package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func retypedValueRule() finding.Rule {
	return finding.Rule{
		ID:       "retyped-value",
		Severity: finding.Warning,
		Summary:  "An unquoted label reaches the pod with another spelling",
		Explanation: "Helm reads `yes` as true and `1.10` as 1.1. A chart that quotes the value makes it valid again, " +
			"but it no longer matches the label that was meant.",
		Faulty:   "nodeSelector:\n  driver: 1.10\n",
		Repaired: "nodeSelector:\n  driver: \"1.10\"\n",
	}
}
