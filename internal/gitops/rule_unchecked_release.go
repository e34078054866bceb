package gitops

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func uncheckedReleaseRule() finding.Rule {
	const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
`
	return finding.Rule{
		ID:       "unchecked-release",
		Severity: finding.Error,
		Summary:  "A release could not be checked",
		Explanation: "Its values cannot be read, its chart cannot be fetched, or its post-render patch does not apply. " +
			"A chart that does not load or render is a warning: the controller builds dependencies and sees the cluster, so it may fare better.",
		Faulty: release + "  postRenderers:\n    - kustomize:\n        patches:\n          - target: {kind: Deployment}\n" +
			"            patch: |\n              - {op: remove, path: /spec/paused}\n",
		Repaired: release + "  values:\n    replicas: 3\n",
	}
}
