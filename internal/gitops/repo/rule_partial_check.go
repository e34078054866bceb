package repo

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// PartialCheckRule is reported while a repository is read.
func PartialCheckRule() finding.Rule {
	const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
  valuesFrom:
    - kind: Secret
      name: web
`
	return finding.Rule{
		ID:       "partial-check",
		Severity: finding.Note,
		Summary:  "A part of a release could not be seen",
		Explanation: "Its chart was not at hand, some values are encrypted or exist only in the cluster, or a build needs " +
			"the network or a plugin. Raise this rule's severity to insist on full checks.",
		Faulty:   release,
		Repaired: release + "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: web\nstringData:\n  values.yaml: \"replicas: 3\"\n",
	}
}
