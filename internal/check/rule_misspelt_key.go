package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func misspeltKeyRule() finding.Rule {
	return finding.Rule{
		ID:       "misspelt-key",
		Class:    finding.StrayKey,
		Severity: finding.Error,
		Summary:  "A key is a near miss of a real one",
		Explanation: "Keys are case-sensitive, and an unknown one is dropped. Letter case is repaired safely, spelling " +
			"unsafely, and never across node and pod, affinity and anti-affinity, or required and preferred. Outside " +
			"scheduling this is a warning.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector:
          matchLabels:
            app: web
        TopologyKey: kubernetes.io/hostname
`,
		Repaired: onePerHost,
	}
}
