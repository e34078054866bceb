package rules

func limitExceededRule() Rule {
	return Rule{
		ID:       "limit-exceeded",
		Severity: Error,
		Summary:  "The input is past a limit on size, depth or alias expansion",
		Explanation: "The limits stand far above real use, and keep time and memory in proportion to the input. The finding " +
			"names the one that was passed.",
		Faulty: `a: &a [x, x, x, x, x, x, x, x, x, x, x, x, x, x]
b: &b [*a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a, *a]
c: &c [*b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b, *b]
d: &d [*c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c, *c]
e: &e [*d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d, *d]
`,
		Repaired: `nodeSelector:
  pool: batch
`,
	}
}
