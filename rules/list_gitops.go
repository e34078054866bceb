package rules

// gitopsRules are reported by the check of HelmReleases and Applications. Their examples are parts of one.
func gitopsRules() []Rule {
	return []Rule{missingValuesRule(), uncheckedReleaseRule(), brokenKustomizationRule(), partialCheckRule()}
}

func missingValuesRule() Rule {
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
	return Rule{
		ID:       "missing-values",
		Severity: Error,
		Summary:  "A release names a ConfigMap, a key or a values file that does not exist",
		Explanation: "The controller installs nothing until it does. A ConfigMap that is not in the checked folders " +
			"is only a warning, since something else may create it.",
		Faulty:   release,
		Repaired: release + "      valuesKey: prod.yaml\n",
	}
}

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

func brokenKustomizationRule() Rule {
	const kustomization = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: web
`
	return Rule{
		ID:          "broken-kustomization",
		Severity:    Warning,
		Summary:     "Kustomize cannot build a folder",
		Explanation: "The files that the folder lists are then checked one by one, without their patches.",
		Faulty:      kustomization + "    literal: [replicas=3]\n",
		Repaired:    kustomization + "    literals: [replicas=3]\n",
	}
}

func partialCheckRule() Rule {
	const release = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
spec:
  valuesFrom:
    - kind: Secret
      name: web
`
	return Rule{
		ID:       "partial-check",
		Severity: Note,
		Summary:  "A part of a release could not be seen",
		Explanation: "Its chart was not at hand, some values are encrypted or exist only in the cluster, or a build needs " +
			"the network or a plugin. Raise this rule's severity to insist on full checks.",
		Faulty:   release,
		Repaired: release + "---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: web\nstringData:\n  values.yaml: \"replicas: 3\"\n",
	}
}
