package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidWeightRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:          "invalid-weight",
		Severity:    finding.Error,
		Summary:     "A weight is not between 1 and 100",
		Explanation: "This holds in the preferred rules of node affinity, pod affinity and pod anti-affinity.",
		Faulty: `affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 250
        preference:
          matchExpressions:
            - {key: pool, operator: In, values: [batch]}
`,
		Repaired: `affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        preference:
          matchExpressions:
            - {key: pool, operator: In, values: [batch]}
`,
	}, checkPod: checkWeights}
}

func checkWeights(p *pod, rule *Rule) {
	check := func(role schema.Role, index int, weight int32) {
		if weight < 1 || weight > 100 {
			at := role.Home().Key(schema.PreferredKey).Index(index).Key("weight")
			p.refuse(rule, at, "weight is "+p.written(at)+", but must be from 1 to 100",
				"Weights only count against each other: write 100 for the strongest preference, and remove one that should not count.")
		}
	}
	if affinity := p.nodeAffinity(); affinity != nil {
		for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			check(schema.NodeAffinity, i, term.Weight)
		}
	}
	for role, affinity := range p.podAffinities {
		for i, term := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			check(role, i, term.Weight)
		}
	}
}
