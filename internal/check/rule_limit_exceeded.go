package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func limitExceededRule() finding.Rule {
	return finding.Rule{
		ID:       "limit-exceeded",
		Class:    finding.Unreadable,
		Severity: finding.Error,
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
