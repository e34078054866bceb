package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// StringifiedRule is also what the check of values reports for a string that no chart is there to judge.
func StringifiedRule() finding.Rule {
	return finding.Rule{
		ID:       "stringified",
		Class:    finding.WrongType,
		Severity: finding.Error,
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
