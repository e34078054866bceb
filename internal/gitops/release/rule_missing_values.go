package release

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// MissingValuesRule is reported while a repository is read.
func MissingValuesRule() finding.Rule {
	const release = `apiVersion: v1
kind: ConfigMap
metadata:
  name: web
data:
  prod.yaml: "replicas: 3"
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
  valuesFrom:
    - kind: ConfigMap
      name: web
`
	return finding.Rule{
		ID:       "missing-values",
		Severity: finding.Error,
		Summary:  "A release names a ConfigMap, a key or a values file that does not exist",
		Explanation: "The controller installs nothing until it does. A ConfigMap that is not in the checked folders " +
			"is only a warning, since something else may create it.",
		Faulty:   release,
		Repaired: release + "      valuesKey: prod.yaml\n",
	}
}
