package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func misplacedKeyRule() finding.Rule {
	return finding.Rule{
		ID:       "misplaced-key",
		Class:    finding.StrayKey,
		Severity: finding.Error,
		Summary:  "A key stands at the wrong level",
		Explanation: "Helm 3 logs one warning and installs the object without the key; server-side apply refuses it. The key is" +
			" moved when exactly one place fits. Outside scheduling, or with an empty value, this is a warning.",
		Faulty: `affinity:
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
