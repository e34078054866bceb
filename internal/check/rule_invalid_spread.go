package check

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidSpreadRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "invalid-spread",
		Severity: finding.Error,
		Summary:  "A topology spread constraint is out of range or repeated",
		Explanation: "`maxSkew` and `minDomains` are at least 1, and `minDomains` needs `DoNotSchedule`. A pair of `topologyKey` " +
			"and `whenUnsatisfiable` may appear only once, whatever the selectors.",
		Faulty: `topologySpreadConstraints:
  - maxSkew: 0
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
`,
		Repaired: `topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: topology.kubernetes.io/zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
`,
	}, checkPod: checkSpreads}
}

func checkSpreads(p *pod, rule *Rule) {
	type pair struct {
		key    string
		action corev1.UnsatisfiableConstraintAction
	}
	seen := map[pair]bool{}
	for i, c := range p.spec.TopologySpreadConstraints {
		at := schema.Spread.Home().Index(i)
		if skew := at.Key("maxSkew"); c.MaxSkew < 1 {
			p.refuse(rule, skew, "maxSkew is "+p.written(skew)+", but must be from 1 to 2147483647", "Write 1 for the most even spread.")
		}
		switch domains := at.Key("minDomains"); {
		case c.MinDomains == nil:
		case *c.MinDomains < 1:
			p.refuse(rule, domains, "minDomains is "+p.written(domains)+", but must be from 1 to 2147483647", "Leave it out to set no minimum.")
		case c.WhenUnsatisfiable != corev1.DoNotSchedule:
			p.refuse(rule, domains, "minDomains needs whenUnsatisfiable: DoNotSchedule", "Remove minDomains, or make the constraint a hard one.")
		}
		this := pair{c.TopologyKey, c.WhenUnsatisfiable}
		if seen[this] {
			p.refuse(rule, at.Key("topologyKey"), fmt.Sprintf("an earlier constraint has topologyKey %q with %s too", finding.Clip(this.key), this.action),
				"Keep one of the two. If the chart adds its own, switch that off.")
		}
		seen[this] = true
	}
}
