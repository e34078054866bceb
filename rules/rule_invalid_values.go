package rules

func invalidValuesRule() Rule {
	return Rule{
		ID:          "invalid-values",
		Severity:    Error,
		Summary:     "Helm refuses the values",
		Explanation: "The values are not valid YAML, or the chart's `values.schema.json` refuses one of them. With no chart it is a warning.",
		Faulty:      "nodeSelector:\n  pool: blue\n   disk: ssd\n",
		Repaired:    "nodeSelector:\n  pool: blue\n  disk: ssd\n",
	}
}
