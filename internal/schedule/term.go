package schedule

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
)

// query selects pods by label and namespace.
type query struct {
	selector          labels.Selector
	namespaces        []string
	namespaceSelector labels.Selector
	skipsTerminating  bool
	// text describes the query. Queries with the same text select the same pods.
	text string
}

// term is a query together with the node label whose values are its domains.
type term struct {
	query
	key string
}

func (t *term) id() string { return t.key + " " + t.text }

// newTerms compiles the terms of a pod. Their label keys take their values from own.
func newTerms(written []corev1.PodAffinityTerm, namespace string, own labels.Set) ([]*term, error) {
	terms := make([]*term, len(written))
	for i := range written {
		var err error
		if terms[i], err = newTerm(&written[i], namespace, own); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func newTerm(written *corev1.PodAffinityTerm, namespace string, own labels.Set) (*term, error) {
	t := &term{key: written.TopologyKey, query: query{namespaces: written.Namespaces}}
	if len(written.Namespaces) == 0 && written.NamespaceSelector == nil {
		t.namespaces = []string{namespace}
	}
	var err error
	if t.selector, err = newSelector(written.LabelSelector, own, written.MatchLabelKeys, written.MismatchLabelKeys); err != nil {
		return nil, err
	}
	if t.namespaceSelector, err = metav1.LabelSelectorAsSelector(written.NamespaceSelector); err != nil {
		return nil, fmt.Errorf("namespaceSelector: %w", err)
	}
	t.text = t.describe()
	return t, nil
}

// newSelector merges label keys into a selector, as the API server does when it creates a Pod.
func newSelector(written *metav1.LabelSelector, own labels.Set, match, mismatch []string) (labels.Selector, error) {
	merged := written.DeepCopy()
	merge := func(keys []string, operator metav1.LabelSelectorOperator) {
		for _, key := range keys {
			if value, ok := own[key]; ok && merged != nil {
				merged.MatchExpressions = append(merged.MatchExpressions,
					metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
			}
		}
	}
	merge(match, metav1.LabelSelectorOpIn)
	merge(mismatch, metav1.LabelSelectorOpNotIn)
	selector, err := metav1.LabelSelectorAsSelector(merged)
	if err != nil {
		return nil, fmt.Errorf("labelSelector: %w", err)
	}
	return selector, nil
}

func (q *query) matches(p *pod, c *Cluster) bool {
	return (!q.skipsTerminating || !p.terminating) && q.reaches(p.namespace, c) && q.selector.Matches(p.labels)
}

func (q *query) reaches(namespace string, c *Cluster) bool {
	return slices.Contains(q.namespaces, namespace) ||
		!labels.MatchesNothing(q.namespaceSelector) && q.namespaceSelector.Matches(c.namespaceLabels(namespace))
}

func matchAll(queries []*query, p *pod, c *Cluster) bool {
	return !slices.ContainsFunc(queries, func(q *query) bool { return !q.matches(p, c) })
}

func queriesOf(terms ...*term) []*query {
	queries := make([]*query, len(terms))
	for i, t := range terms {
		queries[i] = &t.query
	}
	return queries
}

// requiredLabels yields lists of labels. A pod that matches the query has one label of each list.
func (q *query) requiredLabels() iter.Seq[[]label] {
	return func(yield func([]label) bool) {
		requirements, _ := q.selector.Requirements()
		for _, r := range requirements {
			if r.Operator() != selection.In && r.Operator() != selection.Equals {
				continue
			}
			var choices []label
			for _, value := range r.Values().List() {
				choices = append(choices, label{r.Key(), value})
			}
			if !yield(choices) {
				return
			}
		}
	}
}

func (q *query) describe() string {
	if labels.MatchesNothing(q.selector) {
		return "no pods (there is no labelSelector)"
	}
	text := "any pods"
	if !q.selector.Empty() {
		text = "pods with " + conditionsOf(q.selector).String()
	}
	var scopes []string
	if named := strings.Join(q.namespaces, " or "); named != "" {
		scopes = append(scopes, "namespace "+named)
	}
	switch {
	case q.namespaceSelector.Empty():
		scopes = []string{"any namespace"}
	case !labels.MatchesNothing(q.namespaceSelector):
		scopes = append(scopes, "namespaces with "+conditionsOf(q.namespaceSelector).String())
	}
	if len(scopes) == 0 {
		return text
	}
	return text + " in " + strings.Join(scopes, " or ")
}

// Selectors gives the label selector, which may be nil, of each hard rule about other pods.
func Selectors(spec *corev1.PodSpec) []*metav1.LabelSelector {
	var selectors []*metav1.LabelSelector
	for _, t := range slices.Concat(requiredAffinity(spec), requiredAntiAffinity(spec)) {
		selectors = append(selectors, t.LabelSelector)
	}
	for _, c := range spec.TopologySpreadConstraints {
		if c.WhenUnsatisfiable == corev1.DoNotSchedule {
			selectors = append(selectors, c.LabelSelector)
		}
	}
	return selectors
}

// repeller is a required anti-affinity term together with the pods that have it.
type repeller struct {
	*term
	holders []*pod
}

// repellers finds the terms that may match a pod without testing them all.
type repellers struct {
	byID    map[string]*repeller
	byLabel map[label][]*repeller
	// unindexed holds the terms that require no label.
	unindexed []*repeller
}

func (rs *repellers) add(p *pod) {
	for _, t := range p.antiAffinity {
		r := rs.byID[t.id()]
		if r == nil {
			r = &repeller{term: t}
			rs.index(r)
		}
		r.holders = append(r.holders, p)
	}
}

func (rs *repellers) index(r *repeller) {
	if rs.byID == nil {
		rs.byID, rs.byLabel = map[string]*repeller{}, map[label][]*repeller{}
	}
	rs.byID[r.id()] = r
	var rarest []label
	for choices := range r.requiredLabels() {
		if rarest == nil || len(rs.byLabel[choices[0]]) < len(rs.byLabel[rarest[0]]) {
			rarest = choices
		}
	}
	for _, choice := range rarest {
		rs.byLabel[choice] = append(rs.byLabel[choice], r)
	}
	if rarest == nil {
		rs.unindexed = append(rs.unindexed, r)
	}
}

func (rs *repellers) matching(p *pod, c *Cluster) []*repeller {
	found := slices.Clone(rs.unindexed)
	for key, value := range p.labels {
		found = append(found, rs.byLabel[label{key, value}]...)
	}
	found = slices.DeleteFunc(found, func(r *repeller) bool { return !r.matches(p, c) })
	slices.SortFunc(found, func(a, b *repeller) int { return strings.Compare(a.id(), b.id()) })
	return found
}
