package rules

import (
	"github.com/helm-affinity/helm-affinity/internal/check/catalog"
)

// Rule describes one kind of finding. Its ID never changes.
type Rule struct {
	ID string `json:"id"`
	// Severity is the usual one. A finding may have another, as Explanation says.
	Severity    Severity `json:"severity"`
	Summary     string   `json:"summary"`
	Explanation string   `json:"explanation"`
	// Faulty is an example that the rule reports, and Repaired the same example put right.
	// Text with no apiVersion is part of the pod spec of a Deployment whose pods are labelled "app: web";
	// for a rule that judges values, it is a values file.
	Faulty   string `json:"faulty"`
	Repaired string `json:"repaired"`

	_ func() // Rules have never been comparable, which leaves room for more fields.
}

// All lists the rules.
func All() []Rule {
	var all []Rule
	for _, r := range catalog.Rules() {
		all = append(all, Rule{ID: r.ID, Severity: Severity(r.Severity), Summary: r.Summary, Explanation: r.Explanation, Faulty: r.Faulty, Repaired: r.Repaired})
	}
	return all
}
