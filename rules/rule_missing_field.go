package rules

func missingFieldRule() Rule {
	return Rule{
		ID:          "missing-field",
		Severity:    Error,
		Summary:     "A required field is missing",
		Explanation: "A value is never made up. Where an extra dash split one item in two, the halves are joined.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            app: web
      - topologyKey: kubernetes.io/hostname
`,
		Repaired: onePerHost,
	}
}
