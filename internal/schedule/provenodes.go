package schedule

import (
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// nodeChoices are the ways to meet a pod's node rules: the nodeSelector together with each term that can match.
type nodeChoices []conditions

// nodeNameKey stands for matchFields among conditions. It is no label key, so it clashes with none.
const nodeNameKey = "node name"

// proveNodeRules finds the node terms that match no node.
func proveNodeRules(spec *corev1.PodSpec) (nodeChoices, []Proof) {
	var selector conditions
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		selector = append(selector, equals(key, spec.NodeSelector[key]))
	}
	terms := requiredNodeTerms(spec)
	if len(terms) == 0 || slices.ContainsFunc(terms, isRejected) {
		return nodeChoices{selector}, nil
	}
	var choices nodeChoices
	var proofs []Proof
	for i, t := range terms {
		all := slices.Concat(selector, t.MatchExpressions)
		for _, c := range t.MatchFields {
			c.Key = nodeNameKey
			all = append(all, c)
		}
		if why := impossibility(t, all); why != "" {
			proofs = append(proofs, Proof{Fault: DeadNodeTerm, Field: nodeTermsField.item(i), Message: "this node term matches no node: " + why})
		} else {
			choices = append(choices, all)
		}
	}
	if len(choices) == 0 {
		for i := range proofs {
			proofs[i].Fault = NoNode
		}
	}
	return choices, proofs
}

func impossibility(t corev1.NodeSelectorTerm, withSelector conditions) string {
	if len(t.MatchExpressions)+len(t.MatchFields) == 0 {
		return "it is empty"
	}
	if i := slices.IndexFunc(t.MatchExpressions, hasBadBound); i >= 0 {
		return badBoundText(t.MatchExpressions[i])
	}
	why := withSelector.contradiction()
	own := withSelector[len(withSelector)-len(t.MatchExpressions)-len(t.MatchFields):]
	if why != "" && own.contradiction() == "" {
		return why + " (nodeSelector applies as well)"
	}
	return why
}

func hasBadBound(c condition) bool {
	_, ok := integerBound(c)
	return !ok && len(c.Values) == 1 && (c.Operator == corev1.NodeSelectorOpGt || c.Operator == corev1.NodeSelectorOpLt)
}

func badBoundText(c condition) string {
	return fmt.Sprintf("%s needs an integer, not %q", c.Operator, c.Values[0])
}

// isRejected reports whether the API server refuses a required term, which is then another rule's finding.
func isRejected(t corev1.NodeSelectorTerm) bool {
	return slices.ContainsFunc(t.MatchFields, func(c condition) bool {
		return c.Key != "metadata.name" || len(c.Values) != 1
	}) || slices.ContainsFunc(t.MatchExpressions, func(c condition) bool {
		return isMalformed(c) || slices.ContainsFunc(c.Values, isBadLabelValue)
	})
}

func isMalformed(c condition) bool {
	switch c.Operator {
	case corev1.NodeSelectorOpIn, corev1.NodeSelectorOpNotIn:
		return len(c.Values) == 0
	case corev1.NodeSelectorOpExists, corev1.NodeSelectorOpDoesNotExist:
		return len(c.Values) != 0
	case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
		return len(c.Values) != 1
	default:
		return true
	}
}

func isBadLabelValue(value string) bool { return len(validation.IsValidLabelValue(value)) > 0 }

// provePreferences finds preferred node terms that the API server stores and the scheduler cannot parse.
func provePreferences(spec *corev1.PodSpec) []Proof {
	var proofs []Proof
	for i, t := range preferredNodeTerms(spec) {
		for j, c := range t.Preference.MatchExpressions {
			var why string
			switch bad := slices.IndexFunc(c.Values, isBadLabelValue); {
			case t.Weight == 0 || isMalformed(c):
				continue
			case hasBadBound(c):
				why = badBoundText(c)
			case bad >= 0:
				why = fmt.Sprintf("%q is not a label value", c.Values[bad])
			default:
				continue
			}
			proofs = append(proofs, Proof{
				Fault:   UnparsablePreference,
				Field:   preferredNodesField.item(i).child("preference.matchExpressions").item(j).child("values"),
				Message: "the scheduler cannot parse this preferred node term: " + why,
			})
		}
	}
	return proofs
}

// domains gives the most values of a label that the allowed nodes can have, if they all have it and that is bounded.
func (choices nodeChoices) domains(key string) (count int, bounded bool) {
	values := map[label]bool{}
	for _, choice := range choices {
		source, r := key, choice.rangeOf(key)
		if !r.finite && key == corev1.LabelHostname { // Every kubelet sets this label.
			source, r = nodeNameKey, choice.rangeOf(nodeNameKey)
		}
		if !r.finite {
			return 0, false
		}
		for _, value := range r.values {
			values[label{source, value}] = true
		}
	}
	return len(values), true
}

// forbid reports whether no allowed node has the label.
func (choices nodeChoices) forbid(key string) bool {
	return !slices.ContainsFunc(choices, func(choice conditions) bool { return !choice.rangeOf(key).forbidden })
}
