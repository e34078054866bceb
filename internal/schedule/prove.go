package schedule

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// Fault is a kind of defect that holds on every cluster.
type Fault int

// The faults.
const (
	// NoNode: the node rules match no node, or none that has a topology key which the pod needs.
	NoNode Fault = iota
	// DeadNodeTerm: one node term matches no node, but another may.
	DeadNodeTerm
	// UnparsablePreference: the pods stay Pending whenever two or more nodes fit.
	UnparsablePreference
	// UnmeetableAffinity: no pod can match the required pod affinity.
	UnmeetableAffinity
	// AffinityConflict: required anti-affinity rejects every domain that required affinity accepts.
	AffinityConflict
	// TooFewDomains: the node rules allow fewer domains than the replicas need.
	TooFewDomains
	// NoRoomToRoll: the replicas fill every allowed domain, and a rollout may not stop one first.
	NoRoomToRoll
)

// Proof is one defect of a workload.
type Proof struct {
	Fault Fault
	Field manifest.Path
	// Message says what is wrong, and Advice what to write instead.
	Message, Advice string
	// Limit is the most replicas that can run at once, for the faults that leave pods Pending.
	Limit int
}

// Prove finds what is wrong with a workload on every cluster. It is silent on rules that the API server rejects.
// For a workload without a Kind, whose pods' labels are unknown, it proves only what holds for any labels.
func Prove(w *Workload) []Proof {
	if w.Spec.NodeName != "" {
		return nil
	}
	choices, proofs := proveNodeRules(w.Spec)
	proofs = append(proofs, provePreferences(w.Spec)...)
	if !mayFail(w.Spec, choices) {
		return proofs
	}
	p, ok := newProver(w, choices)
	if !ok {
		return proofs
	}
	if unmeetable := p.proveAffinity(); unmeetable != nil {
		proofs = append(proofs, *unmeetable)
	} else {
		proofs = append(proofs, p.proveConflict()...)
	}
	switch {
	case len(choices) == 0:
		return proofs
	case w.RunsToCompletion(): // Pods that find no room run when the others have finished.
		return slices.Concat(proofs, p.proveKeys())
	default:
		return slices.Concat(proofs, p.proveKeys(), p.proveAntiAffinityLimits(), p.proveSpreadLimits())
	}
}

// mayFail spares most pods the cost of compiling their selectors. Anti-affinity and spread
// can fail on every cluster only where something restricts their topology key.
func mayFail(spec *corev1.PodSpec, choices nodeChoices) bool {
	bounded := func(key string) bool {
		_, bounded := choices.domains(key)
		return bounded
	}
	return len(requiredAffinity(spec)) > 0 ||
		slices.ContainsFunc(requiredAntiAffinity(spec), func(t corev1.PodAffinityTerm) bool { return bounded(t.TopologyKey) }) ||
		slices.ContainsFunc(spec.TopologySpreadConstraints, func(c corev1.TopologySpreadConstraint) bool {
			return c.WhenUnsatisfiable == corev1.DoNotSchedule &&
				(bounded(c.TopologyKey) || choices.forbid(c.TopologyKey) || isBadLabelKey(c.TopologyKey))
		})
}

// prover reasons about a replica, its sibling, and its successor in the next rollout.
type prover struct {
	*Workload
	choices                   nodeChoices
	first, sibling, successor *replica
}

func newProver(w *Workload, choices nodeChoices) (p prover, ok bool) {
	p = prover{Workload: w, choices: choices}
	var errs [3]error
	p.first, errs[0] = newReplica(w, 0, thisRevision)
	p.sibling, errs[1] = newReplica(w, 1, thisRevision)
	p.successor, errs[2] = newReplica(w, 0, nextRevision)
	return p, errs == [3]error{}
}

// surelyMatches holds whatever labels the namespace has.
func surelyMatches(t *term, r *replica) bool {
	return (slices.Contains(t.namespaces, r.namespace) || t.namespaceSelector.Empty()) && t.selector.Matches(r.labels)
}

// separates reports whether an anti-affinity term keeps all the replicas apart.
func (p *prover) separates(i int) bool {
	t, same := p.first.antiAffinity[i], p.sibling.antiAffinity[i]
	return p.Kind != "" && surelyMatches(t, p.sibling) && surelyMatches(same, p.first) && !p.selectsByIdentity(t)
}

// selectsByIdentity reports whether a term tests a label in which replicas differ, so that two do not speak for all.
func (p *prover) selectsByIdentity(t *term) bool {
	return slices.ContainsFunc(conditionsOf(t.selector), func(c condition) bool {
		return p.first.labels[c.Key] != p.sibling.labels[c.Key]
	})
}

// blocksRollout reports whether an anti-affinity term keeps a surge pod away from every old pod.
func (p *prover) blocksRollout(i int) bool {
	return p.surgesOnly(p.Count()) && surelyMatches(p.successor.antiAffinity[i], p.first)
}

func (p *prover) proveAffinity() *Proof {
	unmeetable := func(i int, message, advice string) *Proof {
		return &Proof{Fault: UnmeetableAffinity, Field: requiredField(schema.PodAffinity).Index(i), Message: message, Advice: advice}
	}
	const (
		onePod  = "one pod has to match all the required affinity terms, and none can: "
		keepOne = "Keep one term required, and make the others preferred."
	)
	var all conditions
	for i, t := range p.first.affinity {
		if labels.MatchesNothing(t.selector) {
			return unmeetable(i, "this required pod affinity has no labelSelector, so it matches no pod",
				"Add a labelSelector for the pods to join; {} matches every pod.")
		}
		if why := conditionsOf(t.selector).contradiction(); why != "" {
			return unmeetable(i, "this required pod affinity matches no pod: "+why, ListAlternatives)
		}
		all = append(all, conditionsOf(t.selector)...)
		if why := all.contradiction(); why != "" {
			return unmeetable(i, onePod+why, keepOne)
		}
		if slices.ContainsFunc(p.first.affinity[:i], t.sharesNoNamespace) {
			return unmeetable(i, onePod+"the terms have no namespace in common", keepOne)
		}
	}
	return nil
}

func (t *term) sharesNoNamespace(other *term) bool {
	known := func(t *term) bool {
		return labels.MatchesNothing(t.namespaceSelector) && !slices.Contains(t.namespaces, "")
	}
	return known(t) && known(other) &&
		!slices.ContainsFunc(t.namespaces, func(name string) bool { return slices.Contains(other.namespaces, name) })
}

// coversScope reports whether t reaches every namespace that other does.
func (t *term) coversScope(other *term) bool {
	if t.namespaceSelector.Empty() {
		return true
	}
	bySelector := labels.MatchesNothing(other.namespaceSelector) || !labels.MatchesNothing(t.namespaceSelector) &&
		conditionsOf(other.namespaceSelector).implies(conditionsOf(t.namespaceSelector))
	return bySelector && !slices.ContainsFunc(other.namespaces, func(name string) bool { return !slices.Contains(t.namespaces, name) })
}

// proveConflict looks for an anti-affinity term that matches every pod which the affinity could join, on the same key.
// Only a replica that is excused as the first of its group can then be placed.
func (p *prover) proveConflict() []Proof {
	affinity := p.first.affinity
	var joined conditions
	for _, t := range affinity {
		joined = append(joined, conditionsOf(t.selector)...)
	}
	if slices.ContainsFunc(slices.Concat(affinity, p.first.antiAffinity), p.selectsByIdentity) {
		return nil
	}
	for i, anti := range p.first.antiAffinity {
		sameKey := slices.ContainsFunc(affinity, func(t *term) bool { return t.key == anti.key })
		written := requiredAntiAffinity(p.Spec)[i]
		unknown := p.Kind == "" && len(written.MatchLabelKeys)+len(written.MismatchLabelKeys) > 0
		if !sameKey || unknown || labels.MatchesNothing(anti.selector) ||
			!slices.ContainsFunc(affinity, anti.coversScope) || !joined.implies(conditionsOf(anti.selector)) {
			continue
		}
		proof := Proof{Fault: AffinityConflict, Field: requiredField(schema.PodAntiAffinity).Index(i), Message: fmt.Sprintf(
			"required affinity asks for a %s with the very pods that this required anti-affinity avoids", domainNoun(anti.key))}
		proof.Advice = "Remove one of the two, or give the anti-affinity a smaller domain than the affinity."
		if p.Kind == "" || !slices.ContainsFunc(affinity, p.surelyMissesItself) {
			proof.Limit = 1
		}
		return []Proof{proof}
	}
	return nil
}

func (p *prover) surelyMissesItself(t *term) bool {
	return !t.selector.Matches(p.first.labels) ||
		t.sharesNoNamespace(&term{query: query{namespaces: []string{p.Namespace}, namespaceSelector: labels.Nothing()}})
}

// proveKeys finds topology keys that a node must have and that no allowed node can.
func (p *prover) proveKeys() []Proof {
	var proofs []Proof
	add := func(rule manifest.Path, format, key string) {
		proofs = append(proofs, Proof{
			Fault: NoNode, Field: rule.Key("topologyKey"), Message: fmt.Sprintf(format, key),
			Advice: "Use a label that the allowed nodes have, such as " + corev1.LabelHostname + ".",
		})
	}
	const forbidden = "this rule needs nodes with the label %s, but the node affinity allows only nodes without it"
	for _, s := range p.first.spreads {
		if isBadLabelKey(s.key) {
			add(schema.Spread.Home().Index(s.index), "this DoNotSchedule spread needs nodes with the label %q, which is not a valid label key", s.key)
		} else if p.choices.forbid(s.key) {
			add(schema.Spread.Home().Index(s.index), forbidden, s.key)
		}
	}
	for i, t := range p.first.affinity {
		if p.choices.forbid(t.key) {
			add(requiredField(schema.PodAffinity).Index(i), forbidden, t.key)
		}
	}
	return proofs
}

func (p *prover) proveAntiAffinityLimits() []Proof {
	var proofs []Proof
	for i, t := range p.first.antiAffinity {
		allowed, bounded := p.choices.domains(t.key)
		if !bounded {
			continue
		}
		proof := Proof{Field: requiredField(schema.PodAntiAffinity).Index(i), Limit: allowed}
		switch replicas := p.Count(); {
		case replicas > allowed && p.separates(i):
			proof.Fault, proof.Advice = TooFewDomains, "Run fewer replicas, allow more in the node rules, or make this term preferred."
			proof.Message = fmt.Sprintf("%d replicas each need their own %s, but the node rules allow only %d",
				replicas, domainNoun(t.key), allowed)
		case replicas == allowed && p.separates(i) && p.blocksRollout(i):
			proof.Fault = NoRoomToRoll
			proof.Message = fmt.Sprintf("a rolling update needs a %s %s, but the node rules allow only %d",
				ordinal(allowed+1), domainNoun(t.key), allowed)
		default:
			continue
		}
		proofs = append(proofs, proof)
	}
	return proofs
}

// spreadsItself reports whether a spread constraint counts all the replicas.
func (p *prover) spreadsItself(s *spread) bool {
	return p.Kind != "" && s.selector.Matches(p.first.labels) && !p.selectsByIdentity(&s.term)
}

func (p *prover) proveSpreadLimits() []Proof {
	var proofs []Proof
	for _, s := range p.first.spreads {
		allowed, bounded := p.choices.domains(s.key)
		limit := allowed * s.maxSkew
		if bounded && s.honorsNodeRules && s.minDomains > allowed && p.Count() > limit && p.spreadsItself(&s) {
			proofs = append(proofs, Proof{
				Fault: TooFewDomains, Field: schema.Spread.Home().Index(s.index).Key("minDomains"), Limit: limit,
				Advice: fmt.Sprintf("Lower minDomains to %d, or allow more in the node rules.", allowed),
				Message: fmt.Sprintf("minDomains is %d, but the node rules allow only %s, so each takes at most %d of the %d replicas",
					s.minDomains, countDomains(allowed, s.key), s.maxSkew, p.Count()),
			})
		}
	}
	return proofs
}
