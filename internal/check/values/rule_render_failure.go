package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// RenderFailureRule is also reported for a chart in a folder that cannot be checked.
func RenderFailureRule() finding.Rule {
	return finding.Rule{
		ID:       "render-failure",
		Severity: finding.Error,
		Summary:  "The chart does not render with these values",
		Explanation: "A template fails, or prints text that is not YAML, so no post-renderer ever runs. The finding stands at the value " +
			"without which the render works, or else at the template. In the example, the chart passes `tolerations` to `tpl`, " +
			"which takes only a string.",
		Faulty:   "tolerations:\n  - key: dedicated\n    operator: Exists\n",
		Repaired: "tolerations: |\n  - key: dedicated\n    operator: Exists\n",
	}
}
