package rules

// valuesRules are reported by the values checker. Their examples are values files.
func valuesRules() []Rule {
	return []Rule{
		invalidValuesRule(), unquotedTemplateRule(), renderFailureRule(), unreadValueRule(), overwrittenValueRule(),
		misdirectedValueRule(), unknownPresetRule(), keptDefaultRule(), retypedValueRule(),
	}
}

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

func unquotedTemplateRule() Rule {
	return Rule{
		ID:       "unquoted-template",
		Severity: Error,
		Summary:  "A {{ }} in the values is not quoted",
		Explanation: "Helm evaluates no template in a values file, and YAML reads bare braces as a mapping, so the file does not load. " +
			"If the chart passes the value to `tpl`, the fix quotes it. If not, and the release name is given, the fix writes out " +
			"what it stands for.",
		Faulty:   "nodeSelector:\n  team: {{ .Release.Name }}\n",
		Repaired: "nodeSelector:\n  team: \"{{ .Release.Name }}\"\n",
	}
}

func renderFailureRule() Rule {
	return Rule{
		ID:       "render-failure",
		Severity: Error,
		Summary:  "The chart does not render with these values",
		Explanation: "A template fails, or prints text that is not YAML, so no post-renderer ever runs. The finding stands at the value " +
			"without which the render works, or else at the template. In the example, the chart passes `tolerations` to `tpl`, " +
			"which takes only a string.",
		Faulty:   "tolerations:\n  - key: dedicated\n    operator: Exists\n",
		Repaired: "tolerations: |\n  - key: dedicated\n    operator: Exists\n",
	}
}

func unreadValueRule() Rule {
	return Rule{
		ID:       "unread-value",
		Severity: Error,
		Summary:  "The chart does not read a scheduling value, or reads only part of it",
		Explanation: "Helm accepts any key, and a chart ignores those that it does not know. The finding names the key that the chart " +
			"does read; moving the value there is an unsafe fix. It is a warning when the chart reads the key under a condition " +
			"that does not hold, and a note when the component is switched off.",
		Faulty:   "controller.nodeSelector:\n  pool: blue\n",
		Repaired: "controller:\n  nodeSelector:\n    pool: blue\n",
	}
}

func overwrittenValueRule() Rule {
	return Rule{
		ID:       "overwritten-value",
		Severity: Error,
		Summary:  "A scheduling value is overwritten",
		Explanation: "The chart prints a rule of its own, usually a preset, over yours; or a key is written twice in the values, " +
			"and Helm keeps only the last.",
		Faulty:   "controller:\n  nodeSelector:\n    pool: blue\ncontroller:\n  replicas: 2\n",
		Repaired: "controller:\n  nodeSelector:\n    pool: blue\n  replicas: 2\n",
	}
}

func misdirectedValueRule() Rule {
	return Rule{
		ID:       "misdirected-value",
		Severity: Warning,
		Summary:  "The chart gives a valid value to the wrong workload, or renders it in the wrong place",
		Explanation: "The fault is the template's. In the example, the chart's worker reads `api.nodeSelector` and its API reads " +
			"`worker.nodeSelector`; until that is mended, give both keys the value.",
		Faulty:   "worker:\n  nodeSelector:\n    pool: batch\n",
		Repaired: "worker:\n  nodeSelector:\n    pool: batch\napi:\n  nodeSelector:\n    pool: batch\n",
	}
}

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

func keptDefaultRule() Rule {
	return Rule{
		ID:       "kept-default",
		Severity: Warning,
		Summary:  "Merging keeps a hard rule that the values were meant to replace",
		Explanation: "Helm merges mappings, so `{}` removes nothing, and a preferred rule is added to the chart's required one. " +
			"Only `null` removes a key. The same holds between two values files.",
		Faulty:   "affinity:\n  podAntiAffinity: {}\n",
		Repaired: "affinity:\n  podAntiAffinity: null\n",
	}
}

func retypedValueRule() Rule {
	return Rule{
		ID:       "retyped-value",
		Severity: Warning,
		Summary:  "An unquoted label reaches the pod with another spelling",
		Explanation: "Helm reads `yes` as true and `1.10` as 1.1. A chart that quotes the value makes it valid again, " +
			"but it no longer matches the label that was meant.",
		Faulty:   "nodeSelector:\n  driver: 1.10\n",
		Repaired: "nodeSelector:\n  driver: \"1.10\"\n",
	}
}
