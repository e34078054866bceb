// Package catalog lists every rule. Each is declared beside the code that reports it.
package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/pipeline"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// Rules gives them in the order of the manual: those about manifests, about values, and about releases.
func Rules() []finding.Rule { return slices.Concat(check.Rules(), values.Rules(), pipeline.Rules()) }

// Named gives the rule with an ID, or an error that suggests the nearest.
func Named(id string) (finding.Rule, error) {
	var ids []string
	for _, rule := range Rules() {
		if rule.ID == id {
			return rule, nil
		}
		ids = append(ids, rule.ID)
	}
	return finding.Rule{}, fmt.Errorf("unknown rule %q%s", id, cmp.Or(suggest.DidYouMean(id, ids), "; the rules command lists them"))
}
