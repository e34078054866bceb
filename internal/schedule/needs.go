package schedule

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Needs says what a cluster must offer for all the replicas to run, such as "3 nodes, and a 4th to roll".
func Needs(w *Workload) []string {
	p, ok := newProver(w, nil)
	if !ok {
		return nil
	}
	if w.Spec.NodeName != "" {
		return []string{"the node " + w.Spec.NodeName}
	}
	needs := nodeNeeds(w.Spec)
	for _, need := range slices.Concat(p.domainNeeds(), p.spreadNeeds(), p.affinityNeeds()) {
		if !slices.Contains(needs, need) {
			needs = append(needs, need)
		}
	}
	return needs
}

func nodeNeeds(spec *corev1.PodSpec) []string {
	var needs, terms []string
	if len(spec.NodeSelector) > 0 {
		needs = append(needs, "nodes with "+selectorConditions(spec).String())
	}
	for _, t := range requiredNodeTerms(spec) {
		if all := conditions(slices.Concat(t.MatchExpressions, t.MatchFields)); len(all) > 0 {
			terms = append(terms, all.String())
		}
	}
	if len(terms) > 0 {
		needs = append(needs, "nodes with "+strings.Join(terms, ", or with "))
	}
	return needs
}

func (p *prover) domainNeeds() []string {
	var needs []string
	add := func(key string, blocksRollout bool, suffix string) {
		need := countDomains(p.Count(), key) + suffix
		if blocksRollout {
			need += fmt.Sprintf(", and a %s to roll", ordinal(p.Count()+1))
		}
		if p.Count() > 1 || blocksRollout {
			needs = append(needs, need)
		}
	}
	for i, t := range p.first.antiAffinity {
		if p.separates(i) {
			add(t.key, p.blocksRollout(i), "")
		}
	}
	if ports := hostPortsOf(withDefaults(p.Spec)); len(ports) > 0 {
		add(corev1.LabelHostname, p.surgesOnly(p.Count()), " with host port "+ports[0].String()+" free")
	}
	return needs
}

func (p *prover) spreadNeeds() []string {
	var needs []string
	for _, s := range p.first.spreads {
		// Below minDomains, each domain takes maxSkew replicas.
		domains := min(s.minDomains, (p.Count()+s.maxSkew-1)/s.maxSkew)
		if domains > 1 && p.spreadsItself(&s) {
			needs = append(needs, countDomains(domains, s.key))
		} else if s.key != corev1.LabelHostname {
			needs = append(needs, "nodes with the label "+s.key)
		}
	}
	return needs
}

func (p *prover) affinityNeeds() []string {
	excused := !slices.ContainsFunc(p.first.affinity, func(t *term) bool { return !surelyMatches(t, p.first) })
	var needs []string
	for _, t := range p.first.affinity {
		switch {
		case !excused:
			needs = append(needs, fmt.Sprintf("a %s that runs %s", domainNoun(t.key), t.text))
		case p.Count() > 1:
			needs = append(needs, fmt.Sprintf("one %s with room for every replica", domainNoun(t.key)))
		case t.key != corev1.LabelHostname:
			needs = append(needs, "nodes with the label "+t.key)
		}
	}
	return needs
}
