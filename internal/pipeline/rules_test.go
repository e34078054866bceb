package pipeline

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
)

func TestRuleExamples(t *testing.T) {
	for _, rule := range Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			judge := func(example string) []string {
				dir, name, charts := t.TempDir(), "release.yaml", []string{"../../examples/flux/charts/shop"}
				if strings.Contains(example, "kind: Kustomization") {
					name, charts = "kustomization.yaml", nil
				}
				write(t, filepath.Join(dir, name), example)
				in := input{Request: workspace.Request{Targets: []string{dir}, Charts: charts}}
				return verdicts(mustCheck(t, in, check.Options{}))
			}
			if got := judge(rule.Faulty); !slices.Equal(got, []string{string(rule.Severity) + " " + rule.ID}) {
				t.Errorf("the faulty example gives %v", got)
			}
			if got := judge(rule.Repaired); got != nil {
				t.Errorf("the repaired example gives %v", got)
			}
		})
	}
}
