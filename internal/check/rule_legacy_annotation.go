package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func legacyAnnotationRule() finding.Rule {
	return finding.Rule{
		ID:       "legacy-annotation",
		Severity: finding.Warning,
		Summary:  "A scheduling rule is in an annotation that nothing reads",
		Explanation: "The `scheduler.alpha.kubernetes.io` annotations for affinity and tolerations gave way to fields in " +
			"Kubernetes 1.6. An unsafe fix moves the rule to its field, which switches it on.",
		Faulty: `apiVersion: v1
kind: Pod
metadata:
  name: web
  annotations:
    scheduler.alpha.kubernetes.io/tolerations: '[{"key": "reserved", "operator": "Exists"}]'
spec:
  containers: [{name: web, image: web}]
`,
		Repaired: `apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers: [{name: web, image: web}]
  tolerations:
    - key: reserved
      operator: Exists
`,
	}
}
