package gitops

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/gitops/release"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/rules"
)

func TestRuleExamples(t *testing.T) {
	for _, id := range []string{release.RuleMissingValues, ruleUnchecked, repo.RuleBuild, repo.RulePartial} {
		t.Run(id, func(t *testing.T) {
			rule := rules.All()[slices.IndexFunc(rules.All(), func(r rules.Rule) bool { return r.ID == id })]
			check := func(example string) []string {
				dir, name, charts := t.TempDir(), "release.yaml", []string{"../../examples/flux/charts/shop"}
				if strings.Contains(example, "kind: Kustomization") {
					name, charts = "kustomization.yaml", nil
				}
				write(t, filepath.Join(dir, name), example)
				in := inputOf(t, dir)
				in.Charts = charts
				return verdicts(mustCheck(t, in, rules.Options{}))
			}
			if got := check(rule.Faulty); !slices.Equal(got, []string{string(rule.Severity) + " " + id}) {
				t.Errorf("the faulty example gives %v", got)
			}
			if got := check(rule.Repaired); got != nil {
				t.Errorf("the repaired example gives %v", got)
			}
		})
	}
}
