package repo

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// BrokenKustomizationRule is reported while a repository is read.
func BrokenKustomizationRule() finding.Rule {
	const kustomization = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: web
`
	return finding.Rule{
		ID:          "broken-kustomization",
		Severity:    finding.Warning,
		Summary:     "Kustomize cannot build a folder",
		Explanation: "The files that the folder lists are then checked one by one, without their patches.",
		Faulty:      kustomization + "    literal: [replicas=3]\n",
		Repaired:    kustomization + "    literals: [replicas=3]\n",
	}
}
