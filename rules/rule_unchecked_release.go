package rules

func uncheckedReleaseRule() Rule {
	const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
`
	return Rule{
		ID:       "unchecked-release",
		Severity: Error,
		Summary:  "A release could not be checked",
		Explanation: "Its values cannot be read, its chart cannot be fetched, or its post-render patch does not apply. " +
			"A chart that does not load or render is a warning: the controller builds dependencies and sees the cluster, so it may fare better.",
		Faulty: release + "  postRenderers:\n    - kustomize:\n        patches:\n          - target: {kind: Deployment}\n" +
			"            patch: |\n              - {op: remove, path: /spec/paused}\n",
		Repaired: release + "  values:\n    replicas: 3\n",
	}
}
