package schedule

import (
	"math"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// conditions are requirements on labels that all have to hold.
// The node form serves for pod selectors too, since it has every operator.
type conditions []condition

type condition = corev1.NodeSelectorRequirement

func conditionsOf(selector labels.Selector) conditions {
	requirements, _ := selector.Requirements()
	all := make(conditions, len(requirements))
	for i, r := range requirements {
		all[i] = condition{Key: r.Key(), Operator: corev1.NodeSelectorOpIn, Values: r.ValuesUnsorted()}
		switch r.Operator() { // A LabelSelector has no others.
		case selection.NotIn:
			all[i].Operator = corev1.NodeSelectorOpNotIn
		case selection.Exists:
			all[i].Operator = corev1.NodeSelectorOpExists
		case selection.DoesNotExist:
			all[i].Operator = corev1.NodeSelectorOpDoesNotExist
		}
	}
	return all
}

// labelRange is what conditions leave of one label.
type labelRange struct {
	required, forbidden bool
	// finite is set when the label can only have one of values.
	finite bool
	values []string
	// numeric is set when the value has to be an integer strictly between above and below.
	numeric      bool
	above, below int64
}

func (all conditions) rangeOf(key string) labelRange {
	r := labelRange{above: math.MinInt64, below: math.MaxInt64}
	var excluded []string
	for _, c := range all {
		if c.Key != key {
			continue
		}
		switch c.Operator {
		case corev1.NodeSelectorOpIn:
			r.keepOnly(c.Values)
		case corev1.NodeSelectorOpNotIn:
			excluded = append(excluded, c.Values...)
		case corev1.NodeSelectorOpExists:
			r.required = true
		case corev1.NodeSelectorOpDoesNotExist:
			r.forbidden = true
		case corev1.NodeSelectorOpGt, corev1.NodeSelectorOpLt:
			r.bound(c)
		}
	}
	r.values = slices.DeleteFunc(r.values, func(value string) bool {
		number, err := strconv.ParseInt(value, 10, 64)
		return slices.Contains(excluded, value) || r.numeric && (err != nil || number <= r.above || number >= r.below)
	})
	return r
}

func (r *labelRange) keepOnly(values []string) {
	if !r.finite {
		r.required, r.finite, r.values = true, true, slices.Clone(values)
	}
	r.values = slices.DeleteFunc(r.values, func(value string) bool { return !slices.Contains(values, value) })
}

func (r *labelRange) bound(c condition) {
	r.required, r.numeric = true, true
	limit, ok := integerBound(c)
	switch {
	case !ok:
	case c.Operator == corev1.NodeSelectorOpGt:
		r.above = max(r.above, limit)
	default:
		r.below = min(r.below, limit)
	}
}

func integerBound(c condition) (int64, bool) {
	if len(c.Values) != 1 {
		return 0, false
	}
	limit, err := strconv.ParseInt(c.Values[0], 10, 64)
	return limit, err == nil
}

func (r *labelRange) empty() bool {
	return r.required && r.forbidden || r.finite && len(r.values) == 0 ||
		r.numeric && (r.above >= r.below || r.above+1 == r.below)
}

// Contradiction quotes requirements that cannot hold together, and gives the index of the last of them.
// It gives "" if some labels meet them all, or if the API server rejects one.
func Contradiction(requirements []corev1.NodeSelectorRequirement) (why string, last int) {
	if isRejected(corev1.NodeSelectorTerm{MatchExpressions: requirements}) {
		return "", 0
	}
	byKey := map[string]conditions{}
	for _, c := range requirements {
		byKey[c.Key] = append(byKey[c.Key], c)
	}
	for i, c := range slices.Backward(requirements) {
		if sameKey := byKey[c.Key]; len(sameKey) > 1 {
			if r := sameKey.rangeOf(c.Key); r.empty() {
				return sameKey.contradiction(), i
			}
		}
		delete(byKey, c.Key)
	}
	return "", 0
}

// contradiction quotes conditions that cannot hold together. It is empty if some set of labels meets them all.
func (all conditions) contradiction() string {
	for _, c := range all {
		if r := all.rangeOf(c.Key); r.empty() {
			sameKey := slices.DeleteFunc(slices.Clone(all), func(other condition) bool { return other.Key != c.Key })
			return sameKey.String() + " cannot hold together"
		}
	}
	return ""
}

func (all conditions) String() string {
	texts := make([]string, len(all))
	for i, c := range all {
		texts[i] = requirementText(c)
	}
	return strings.Join(texts, " and ")
}

// implies reports whether labels that meet all the conditions meet the others too.
func (all conditions) implies(others conditions) bool {
	opposites := map[corev1.NodeSelectorOperator]corev1.NodeSelectorOperator{
		corev1.NodeSelectorOpIn:           corev1.NodeSelectorOpNotIn,
		corev1.NodeSelectorOpNotIn:        corev1.NodeSelectorOpIn,
		corev1.NodeSelectorOpExists:       corev1.NodeSelectorOpDoesNotExist,
		corev1.NodeSelectorOpDoesNotExist: corev1.NodeSelectorOpExists,
	}
	for _, c := range others {
		c.Operator = opposites[c.Operator]
		if r := append(slices.Clip(all), c).rangeOf(c.Key); !r.empty() {
			return false
		}
	}
	return true
}
