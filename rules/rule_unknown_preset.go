package rules

func unknownPresetRule() Rule {
	return Rule{
		ID:          "unknown-preset",
		Severity:    Warning,
		Summary:     "The chart does not know the word given to a preset",
		Explanation: "A chart compares a preset with the words that it knows, usually `hard` and `soft`. Any other word most often gives no rule at all.",
		Faulty:      "podAntiAffinityPreset: required\n",
		Repaired:    "podAntiAffinityPreset: hard\n",
	}
}
