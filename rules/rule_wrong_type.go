package rules

func wrongTypeRule() Rule {
	return Rule{
		ID:       "wrong-type",
		Severity: Error,
		Summary:  "A value has the wrong type",
		Explanation: "A missing or surplus dash turns a list into a mapping or the reverse. Kubernetes reads unquoted `yes`, " +
			"`on` and `1.10` as a boolean or a number.",
		Faulty: `tolerations:
  key: reserved
  operator: Exists
`,
		Repaired: `tolerations:
  - key: reserved
    operator: Exists
`,
	}
}
