package check

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidLabelRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "invalid-label",
		Severity: finding.Error,
		Summary:  "A label key or value has a form that no label can have",
		Explanation: "A value, and a key's name, has at most 63 letters, digits, `-`, `_` and `.`, and starts and ends with a " +
			"letter or digit. A key may have a lower-case DNS name and `/` in front. Values in required node affinity are " +
			"rejected from Kubernetes 1.33 on; for an older or unknown version they are a warning. So is a `${variable}`, " +
			"except in the post-renderer, after which nothing substitutes it.",
		Faulty: `nodeSelector:
  pool: batch, spare
`,
		Repaired: `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - matchExpressions:
            - {key: pool, operator: In, values: [batch, spare]}
`,
	}, checkPod: checkLabels}
}

// nodeValuesChecked is the first version to hold the values of required node affinity to the form of a label.
const nodeValuesChecked schema.Version = 33

func checkLabels(p *pod, rule *Rule) {
	for _, r := range p.selectorRequirements() {
		p.checkLabelKey(rule, r.keyPath(), r.key)
		for i, value := range r.values {
			p.checkLabelValue(rule, r.valuePath(i), value, finding.Finding{})
		}
	}
	for _, r := range p.nodeRequirements() {
		p.checkLabelKey(rule, r.keyPath(), r.key)
		if !r.hard {
			continue // The server stores any value in a preference; see unparsable-preference.
		}
		for i, value := range r.values {
			p.checkLabelValue(rule, r.valuePath(i), value, p.judgeNodeValue(&r))
		}
	}
}

func (p *pod) judgeNodeValue(r *requirement) finding.Finding {
	switch {
	case r.isEntry():
		return finding.Finding{}
	case p.object.version < nodeValuesChecked:
		return finding.Finding{Severity: finding.Warning, Effect: "The scheduler cannot parse the term, so it matches no node."}
	default:
		return p.refusedSince(nodeValuesChecked, finding.Finding{})
	}
}

func (p *pod) checkLabelKey(rule *Rule, at manifest.Path, key string) {
	if len(content.IsLabelKey(key)) > 0 {
		p.refuseText(rule, at, key, finding.Finding{
			Message: fmt.Sprintf("%q in %s is not a label key", finding.Clip(key), holderOf(at, key)),
			Advice:  `Write a name of up to 63 letters, digits, "-", "_" and ".", perhaps after a lower-case domain and one "/".`,
		})
	}
}

// checkLabelValue completes and reports f if the value is malformed.
func (p *pod) checkLabelValue(rule *Rule, at manifest.Path, value string, f finding.Finding) {
	if len(content.IsLabelValue(value)) > 0 {
		f.Message = fmt.Sprintf("%s is %q, which is not a label value", nameOf(at), finding.Clip(value))
		f.Advice = `Write up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end.`
		p.refuseText(rule, at, value, f)
	}
}

// holderOf names the field that holds a label key, which in a mapping is itself the end of the path.
func holderOf(at manifest.Path, key string) string {
	if at.LastKey() == key {
		at = at.Parent()
	}
	return nameOf(at)
}
