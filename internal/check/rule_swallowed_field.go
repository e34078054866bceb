package check

import (
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func swallowedFieldRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "swallowed-field",
		Severity: finding.Warning,
		Summary:  "A field of the pod stands under nodeSelector",
		Explanation: "Indented one step too far, a field with a string value is a valid node label that no node has. It is never " +
			"moved, since a node could have such a label. Names that are plain words, such as `hostname`, stay silent.",
		Faulty: `nodeSelector:
  pool: batch
  priorityClassName: high
`,
		Repaired: `nodeSelector:
  pool: batch
priorityClassName: high
`,
	}, checkPod: checkSwallowedFields}
}

func checkSwallowedFields(p *pod, rule *Rule) {
	for _, r := range entryRequirements(schema.NodeSelector.Home(), p.spec.NodeSelector) {
		if r.key == strings.ToLower(r.key) {
			continue
		}
		var owner, advice string
		switch spec := schema.Block(schema.PodSpec); {
		case spec.Fields[r.key] != nil:
			owner, advice = "the pod", "Indent it less, to stand beside nodeSelector."
		case spec.Fields["containers"].Elem.Fields[r.key] != nil:
			owner, advice = "a container", "Move it into the container."
		default:
			continue
		}
		p.report(rule, r.path, finding.Finding{
			Message: r.key + " is a field of " + owner + ", but stands under nodeSelector",
			Effect:  "The field is not set, and the pods stay Pending until a node has a label of that name.",
			Advice:  advice,
		})
	}
}
