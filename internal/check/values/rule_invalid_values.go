package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func invalidValuesRule() finding.Rule {
	return finding.Rule{
		ID:          "invalid-values",
		Severity:    finding.Error,
		Summary:     "Helm refuses the values",
		Explanation: "The values are not valid YAML, or the chart's `values.schema.json` refuses one of them. With no chart it is a warning.",
		Faulty:      "nodeSelector:\n  pool: blue\n   disk: ssd\n",
		Repaired:    "nodeSelector:\n  pool: blue\n  disk: ssd\n",
	}
}
