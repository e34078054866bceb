package pipeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
)

func TestUnusedValuesInARepository(t *testing.T) {
	helmRelease := func(name, chart, values string) string {
		return "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: " + name + "}\nspec:\n" +
			"  chart: {spec: {chart: ./" + chart + ", sourceRef: {kind: GitRepository, name: flux-system}}}\n  " + values + "\n"
	}
	charts := map[string]string{}
	for folder, chart := range map[string]struct{ name, value string }{
		"blue": {"blue", ".Values.disk.size"}, "green": {"green", ".Values.disks.size"}, "next": {"blue", ".Values.volume"},
		"modes": {"modes", `(index .Values .Values.mode | default dict).size`}, "top/charts/blue": {"blue", ".Values.disk.size"},
	} {
		charts[folder+"/Chart.yaml"] = "{apiVersion: v2, name: " + chart.name + ", version: 1.0.0}"
		charts[folder+"/values.yaml"] = "{disk: {}, disks: {}, mode: disk}"
		charts[folder+"/templates/c.yaml"] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: 'a{{ " + chart.value + " }}'}}"
	}
	const (
		fromSite = "valuesFrom: [{kind: ConfigMap, name: site}]"
		site     = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: site}\ndata:\n  values.yaml: |\n    disk: {size: 1}\n    colour: red\n"
	)
	for name, test := range map[string]struct {
		files map[string]string
		want  []string
		fixed int
	}{
		"HelmRelease": {
			map[string]string{"apps/a.yaml": helmRelease("a", "blue", "values: {dsik: {size: '${size}'}}")}, []string{"apps/a.yaml:6 dsik"}, 1,
		},
		"Application": {map[string]string{
			"apps/a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n  source:\n    path: blue\n" +
				"    helm:\n      values: |\n        dsik: {size: 1}\n",
		}, []string{"apps/a.yaml:9 dsik"}, 1},
		"keys that only the cluster knows": {map[string]string{
			"apps/a.yaml": helmRelease("a", "blue", "values: {'${part}': {size: 1}}"),
			"apps/b.yaml": helmRelease("b", "modes", "values: {mode: '${mode}', fast: {size: 1}}"),
		}, nil, 0},
		"umbrella": {map[string]string{
			"apps/a.yaml": helmRelease("a", "top", "values: {}"), "top/Chart.yaml": "{apiVersion: v2, name: top, version: 1.0.0}",
			"top/values.yaml": "own: 1\nblue:\n  colour: red\n",
		}, []string{"top/values.yaml:3 blue.colour"}, 0},
		"file of two charts": {map[string]string{
			"apps/a.yaml": helmRelease("a", "blue", fromSite), "apps/b.yaml": helmRelease("b", "green", fromSite), "apps/site.yaml": site,
		}, []string{"apps/site.yaml:7 colour"}, 0},
		"file of two versions": {map[string]string{
			"apps/a.yaml": helmRelease("a", "blue", fromSite), "apps/b.yaml": helmRelease("b", "next", fromSite), "apps/site.yaml": site,
		}, []string{"apps/site.yaml:6 disk", "apps/site.yaml:7 colour"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			maps.Copy(test.files, charts)
			result := mustRun(t, inMemory(test.files), workspace.Request{Targets: []string{"apps"}}, check.Options{Fix: finding.FixUnsafe})
			var got []string
			for _, f := range result.Findings {
				if f.Severity != finding.Note {
					got = append(got, fmt.Sprint(f.Location(), " ", f.Path))
				}
			}
			if !slices.Equal(got, test.want) || len(result.Changes) != test.fixed || result.Rendered == 0 {
				t.Errorf("got %q with %d changed files and %d releases rendered: %v", got, len(result.Changes), result.Rendered, verdicts(result))
			}
		})
	}
}

func TestUnusedSecretValueIsToldByItsKeysAlone(t *testing.T) {
	tree := inMemory(map[string]string{"apps/a.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a}\nspec:\n" +
		"  chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}\n  valuesFrom: [{kind: Secret, name: s}]\n---\n" +
		"apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  values.yaml: |\n    login: example-only\n"})
	findings := mustRun(t, tree, workspace.Request{Targets: []string{"apps"}}, check.Options{}).Findings
	if shown, _ := json.Marshal(findings); len(findings) != 1 || findings[0].Message != "the chart never reads login" || bytes.Contains(shown, []byte("example-only")) {
		t.Errorf("got %s", shown)
	}
}
