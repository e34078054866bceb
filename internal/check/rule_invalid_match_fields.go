package check

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func invalidMatchFieldsRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "invalid-match-fields",
		Severity: finding.Error,
		Summary:  "matchFields tests something other than one node's name",
		Explanation: "The key must be `metadata.name`, the operator `In` or `NotIn`, and there must be exactly one value. Labels " +
			"belong in `matchExpressions`.",
		Faulty: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchFields:
            - {key: pool, operator: In, values: [batch]}
`,
		Repaired: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: pool, operator: In, values: [batch]}
`,
	}, checkPod: checkMatchFields}
}

func checkMatchFields(p *pod, rule *Rule) {
	for _, term := range p.nodeTerms() {
		for i, field := range term.MatchFields {
			switch at := term.path.Key("matchFields").Index(i); {
			case field.Key != metav1.ObjectNameField:
				p.refuse(rule, at.Key("key"), fmt.Sprintf("matchFields can test only metadata.name, not %q", finding.Clip(field.Key)),
					"To test a label, write matchExpressions.")
			case field.Operator != corev1.NodeSelectorOpIn && field.Operator != corev1.NodeSelectorOpNotIn:
				p.refuse(rule, at.Key("operator"), "matchFields cannot use the operator "+finding.Clip(string(field.Operator)), "Write In or NotIn.")
			case len(field.Values) != 1:
				p.refuse(rule, at.Key("values"), fmt.Sprintf("matchFields needs exactly one value, but values has %d", len(field.Values)),
					"Write a term for each node, or test the label "+corev1.LabelHostname+" in matchExpressions.")
			case len(content.IsDNS1123Subdomain(field.Values[0])) > 0:
				p.refuseText(rule, at.Key("values").Index(0), field.Values[0], finding.Finding{
					Message: fmt.Sprintf("%q in matchFields is not a node name", finding.Clip(field.Values[0])),
					Advice:  `Write the name that "kubectl get nodes" shows: lower-case letters, digits, "-" and ".".`,
				})
			}
		}
	}
}
