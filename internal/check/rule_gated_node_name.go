package check

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func gatedNodeNameRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "gated-node-name",
		Severity: finding.Error,
		Summary:  "A pod has both nodeName and schedulingGates",
		Explanation: "`nodeName` skips the scheduler, for which the gates hold a pod back. Only a Pod is rejected for it: the " +
			"workload is accepted and gets no pods.",
		Faulty: `nodeName: node-1
schedulingGates:
  - name: example.com/quota
`,
		Repaired: `nodeSelector:
  kubernetes.io/hostname: node-1
schedulingGates:
  - name: example.com/quota
`,
	}, checkPod: checkGatedNodeName}
}

func checkGatedNodeName(p *pod, rule *Rule) {
	if p.spec.NodeName != "" && len(p.spec.SchedulingGates) > 0 {
		p.report(rule, manifest.Keys("nodeName"), finding.Finding{
			Message: "nodeName cannot be set together with schedulingGates",
			Effect:  p.podsRefused(),
			Advice:  "Choose the node with a nodeSelector on " + corev1.LabelHostname + ", or remove the gates.",
		})
	}
}
