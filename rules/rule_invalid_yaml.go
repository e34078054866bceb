package rules

func invalidYAMLRule() Rule {
	return Rule{
		ID:       "invalid-yaml",
		Severity: Error,
		Summary:  "The input is not YAML that Kubernetes can read",
		Explanation: "The finding names the first line that cannot be read. In a chart, the usual cause is `indent` where " +
			"`nindent` belongs. Bytes that are not UTF-8 or UTF-16 are reported here too.",
		Faulty: `tolerations:
      - key: reserved
    operator: Exists
`,
		Repaired: `tolerations:
  - key: reserved
    operator: Exists
`,
	}
}
