package rules

func stringifiedRule() Rule {
	return Rule{
		ID:       "stringified",
		Severity: Error,
		Summary:  "A string stands where a mapping or a list belongs",
		Explanation: "A `|` in a values file makes text, and `toYaml` passes text on as text. YAML and JSON inside the string " +
			"are repaired safely. Go's `map[...]` print-out has lost its types, so that fix is unsafe. Text that holds" +
			" `{{ }}` is repaired only through its chart.",
		Faulty: `affinity: |
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            app: web
        topologyKey: kubernetes.io/hostname
`,
		Repaired: onePerHost,
	}
}
