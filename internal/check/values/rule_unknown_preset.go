package values

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func unknownPresetRule() finding.Rule {
	return finding.Rule{
		ID:          "unknown-preset",
		Class:       finding.Lost,
		Severity:    finding.Warning,
		Summary:     "The chart does not know the word given to a preset",
		Explanation: "A chart compares a preset with the words that it knows, usually `hard` and `soft`. Any other word most often gives no rule at all.",
		Faulty:      "podAntiAffinityPreset: required\n",
		Repaired:    "podAntiAffinityPreset: hard\n",
	}
}
