package rules

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/check/placement"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/pool"
)

func TestEveryRuleReportsItsFaultyExampleAndNotItsRepairedOne(t *testing.T) {
	for _, rule := range check.Rules() {
		if rule.Class == finding.OffPool {
			continue // Only the settings ask for it: see TestPlacementExample.
		}
		t.Run(rule.ID, func(t *testing.T) {
			opts := exampleOptions(t, &rule)
			result := mustCheck(t, asManifest([]byte(rule.Faulty)), opts)
			if !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.Rule == rule.ID && f.Line > 0 }) {
				t.Errorf("the faulty example gives\n%s", summary(result))
			}
			repaired := asManifest([]byte(rule.Repaired))
			if result := mustCheck(t, repaired, opts); len(result.Findings) > 0 {
				t.Errorf("the repaired example gives\n%s", summary(result))
			}
			opts.Fix = FixUnsafe
			for _, change := range mustCheck(t, asManifest([]byte(rule.Faulty)), opts).Changes {
				if !manifest.Equal(firstRoot(change.After), firstRoot(repaired)) {
					t.Errorf("the fix differs from the repaired example:\n%s", change.After)
				}
			}
		})
	}
}

func TestPlacementExample(t *testing.T) {
	rule := placement.PolicyRule()
	opts := check.Options{Fix: finding.FixUnsafe, Placement: pool.Placement{{Pool: pool.Pool{NodeSelector: map[string]string{"pool": "infra"}}}}}
	for text, want := range map[string]int{rule.Faulty: 1, rule.Repaired: 0} {
		data := asManifest([]byte(text))
		result, err := check.Run([]check.Input{{Name: "f", Data: data}}, opts)
		if err != nil || result.Finish(opts.Policy) != nil || len(result.Findings) != want {
			t.Fatalf("%s gives %+v, %v", text, result, err)
		}
		if got := result.Content("f", data); !manifest.Equal(firstRoot(got), firstRoot(asManifest([]byte(rule.Repaired)))) {
			t.Errorf("the fix differs from the repaired example:\n%s", got)
		}
	}
}

// exampleOptions gives a cluster of one Linux node to the rule that needs one.
func exampleOptions(t *testing.T, rule *finding.Rule) Options {
	t.Helper()
	if rule.ID != "pods-pending" {
		return Options{}
	}
	cluster, err := ReadCluster("cluster.yaml", strings.NewReader("{apiVersion: v1, kind: Node, metadata: {name: a, labels: {kubernetes.io/os: linux}}}"))
	if err != nil {
		t.Fatal(err)
	}
	return Options{Cluster: cluster}
}

func TestRulesAreDeclaredWhole(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range All() {
		if seen[rule.ID] || slices.Contains([]string{rule.ID, string(rule.Severity), rule.Summary, rule.Explanation, rule.Faulty, rule.Repaired}, "") {
			t.Errorf("%q is repeated or lacks a field", rule.ID)
		}
		seen[rule.ID] = true
	}
}

const referenceHead = `# Rules

This page is generated from the rule list by ` + "`make docs`; `helm affinity rules ID`" + ` prints the same.
An example with no apiVersion is part of the pod spec of a Deployment with three replicas, labelled ` + "`app: web`" + `,
or a values file where the rule judges values. Tests run every example.

| Rule | Usual severity | Finds |
|---|---|---|
`

func TestDocsListTheRules(t *testing.T) {
	const path = "../docs/rules.md"
	page := []byte(referenceHead)
	for _, rule := range All() {
		page = fmt.Appendf(page, "| [%s](#%[1]s) | %s | %s |\n", rule.ID, rule.Severity, rule.Summary)
	}
	for _, rule := range All() {
		page = fmt.Appendf(page, "\n## %s\n\n%s. %s\n", rule.ID, strings.TrimSuffix(rule.Summary, "."), rule.Explanation)
		page = fmt.Appendf(page, "\nFaulty:\n\n```yaml\n%s\n```\n\nRepaired:\n\n```yaml\n%s\n```\n", strings.Trim(rule.Faulty, "\n"), strings.Trim(rule.Repaired, "\n"))
	}
	if *update {
		if err := os.WriteFile(path, page, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	written, err := os.ReadFile(path)
	if diff := cmp.Diff(string(written), string(page)); err != nil || diff != "" {
		t.Errorf("run make docs: %v\n%s", err, diff)
	}
}
