package rules

func duplicateKeyRule() Rule {
	return Rule{
		ID:       "duplicate-key",
		Severity: Error,
		Summary:  "A key is written twice",
		Explanation: "The last copy wins, with no warning. It is an error when that erases a scheduling rule, and otherwise a " +
			"warning or a note. Copies that do not conflict are merged by an unsafe fix.",
		Faulty: `nodeSelector:
  pool: batch
nodeSelector:
  kubernetes.io/os: linux
`,
		Repaired: `nodeSelector:
  pool: batch
  kubernetes.io/os: linux
`,
	}
}
