package values_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/rules"
	"github.com/helm-affinity/helm-affinity/values"
)

// manyFaults gives an umbrella chart of some subcharts, and values with the same fault under each.
func manyFaults(tb testing.TB, count int, fault string) values.Release {
	tb.Helper()
	dir := tb.TempDir()
	writeFile(tb, filepath.Join(dir, "Chart.yaml"), "{apiVersion: v2, name: top, version: 1.0.0}")
	writeFile(tb, filepath.Join(dir, "templates", "_deployment.tpl"), deployment)
	var given strings.Builder
	for i := range count {
		name := fmt.Sprintf("part%d", i)
		for file, text := range map[string]string{
			"Chart.yaml":  "{apiVersion: v2, name: " + name + ", version: 1.0.0}",
			"values.yaml": "{nodeSelector: {}, tolerations: [], priority: 0, affinity: '', volumes: ''}",
			"templates/web.yaml": `{{ include "deployment" .Chart.Name }}
      priority: {{ .Values.priority }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      affinity: {{- with .Values.affinity }}{{ tpl . $ | nindent 8 }}{{ end }}
      volumes: {{- with .Values.volumes }}{{ tpl . $ | nindent 8 }}{{ end }}`,
		} {
			writeFile(tb, filepath.Join(dir, "charts", name, file), text)
		}
		fmt.Fprintf(&given, "%s:\n  %s # %d\n", name, fault, i)
	}
	return values.Release{Chart: dir, Files: []rules.Source{{Name: "values.yaml", Data: []byte(given.String())}}}
}

func faultsOfEachKind() map[string]string {
	return map[string]string{
		"shape":      "tolerations: {key: a, operator: Exists}",
		"key":        "nodeSelectr: {pool: a}",
		"unused":     "priorty: 1",
		"tpl":        "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}}]}}",
		"tpl-others": "volumes: [{name: cache, emptyDir: {}}]",
	}
}

func TestOneRunFixesAll(t *testing.T) {
	const count = 70
	for kind, fault := range faultsOfEachKind() {
		release := manyFaults(t, count, fault)
		result, err := values.Check(release, rules.Options{Fix: rules.FixUnsafe})
		if err != nil || len(result.Findings) != count || result.Count(rules.Error) > 0 {
			t.Fatalf("%s: %v, %+v", kind, err, result)
		}
		release.Files[0].Data = result.Changes[0].After
		if again, err := values.Check(release, rules.Options{}); err != nil || len(again.Findings) > 0 || strings.Count(string(release.Files[0].Data), "#") != count {
			t.Errorf("%s: %v, %+v in\n%s", kind, err, again, release.Files[0].Data)
		}
	}
}

func BenchmarkManyFaults(b *testing.B) {
	for kind, fault := range faultsOfEachKind() {
		for _, count := range []int{5, 50, 500} {
			b.Run(fmt.Sprint(kind, "/", count), func(b *testing.B) {
				release := manyFaults(b, count, fault)
				for b.Loop() {
					if result, err := values.Check(release, rules.Options{Fix: rules.FixUnsafe}); err != nil || result.Count(rules.Error)+result.Count(rules.Warning) > 0 {
						b.Fatal(err, result)
					}
				}
			})
		}
	}
}
