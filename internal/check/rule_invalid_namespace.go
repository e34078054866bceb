package check

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func invalidNamespaceRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:          "invalid-namespace",
		Severity:    finding.Error,
		Summary:     "A term's namespaces holds something that is not a namespace name",
		Explanation: "There is no wildcard: `namespaceSelector: {}` selects every namespace.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
        namespaces: ["*"]
`,
		Repaired: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
        namespaceSelector: {}
`,
	}, checkPod: checkNamespaces}
}

func checkNamespaces(p *pod, rule *Rule) {
	for _, term := range p.podTerms() {
		for i, name := range term.Namespaces {
			if len(content.IsDNS1123Label(name)) > 0 {
				p.refuseText(rule, term.path.Key("namespaces").Index(i), name, finding.Finding{
					Message: fmt.Sprintf("%q in namespaces is not a namespace name", finding.Clip(name)),
					Advice:  "Name each namespace, leave namespaces out for the pod's own, or write namespaceSelector: {} for all.",
				})
			}
		}
	}
}
