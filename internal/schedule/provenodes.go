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
	selector := selectorConditions(spec)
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
		if why, advice := impossibility(t, all); why != "" {
			proofs = append(proofs, Proof{
				Fault: DeadNodeTerm, Field: nodeTermsField().Index(i), Message: "this node term matches no node: " + why, Advice: advice,
			})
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

func selectorConditions(spec *corev1.PodSpec) conditions {
	var all conditions
	for _, key := range slices.Sorted(maps.Keys(spec.NodeSelector)) {
		all = append(all, equals(key, spec.NodeSelector[key]))
	}
	return all
}

// ListAlternatives is the advice for requirements that contradict each other.
const ListAlternatives = "Expressions all have to hold; to accept one of several values, list them in one In expression."

const writeAnInteger = "Write the bound as a whole number, in the unit of the node's label."

func impossibility(t corev1.NodeSelectorTerm, withSelector conditions) (why, advice string) {
	own := withSelector[len(withSelector)-len(t.MatchExpressions)-len(t.MatchFields):]
	switch bad := slices.IndexFunc(own, hasBadBound); {
	case len(own) == 0:
		return "it is empty", "Give the term an expression, or remove it. To allow every node, remove the required node affinity."
	case bad >= 0:
		return badBoundText(own[bad]), writeAnInteger
	case own.contradiction() != "":
		return own.contradiction(), ListAlternatives
	default:
		return withSelector.contradiction(), "The nodeSelector applies as well as the term; change one of them."
	}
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

func isBadLabelKey(key string) bool { return len(validation.IsQualifiedName(key)) > 0 }

func isBadLabelValue(value string) bool { return len(validation.IsValidLabelValue(value)) > 0 }

// provePreferences finds preferred node terms that the API server stores and the scheduler cannot parse.
func provePreferences(spec *corev1.PodSpec) []Proof {
	var proofs []Proof
	for i, t := range preferredNodeTerms(spec) {
		for j, c := range t.Preference.MatchExpressions {
			var why, advice string
			switch bad := slices.IndexFunc(c.Values, isBadLabelValue); {
			case t.Weight == 0 || isMalformed(c):
				continue
			case hasBadBound(c):
				why, advice = badBoundText(c), writeAnInteger
			case bad >= 0:
				why = fmt.Sprintf("%q is not a label value", c.Values[bad])
				advice = "Write each value as its own item, of at most 63 letters, digits, dashes, underscores and dots."
			default:
				continue
			}
			proofs = append(proofs, Proof{
				Fault:   UnparsablePreference,
				Field:   preferredNodesField().Index(i).Key("preference", "matchExpressions").Index(j).Key("values"),
				Message: "the scheduler cannot parse this preferred node term: " + why,
				Advice:  advice,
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
