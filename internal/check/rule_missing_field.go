package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func missingFieldRule() finding.Rule {
	return finding.Rule{
		ID:          "missing-field",
		Class:       finding.MissingKey,
		Severity:    finding.Error,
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
