package pipeline

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
)

const mendedTemplate = "      affinity: {{- toYaml .Values.affinity | nindent 8 }}"

// faultyTemplates gives last lines for a Deployment's template.
func faultyTemplates() map[string]string {
	return map[string]string{
		"string":           "      affinity: {{ toYaml .Values.affinity | quote }}",
		"stray key":        "      affinity: {{- toYaml .Values.affinity | nindent 6 }}",
		"above the pod":    "  affinity: {{- toYaml .Values.affinity | nindent 4 }}",
		"in the container": "          affinity: {{- toYaml .Values.affinity | nindent 12 }}",
	}
}

// faultyChart gives the example's release of the chart queue, with another end to that chart's template.
func faultyChart(t *testing.T, ending string) input {
	t.Helper()
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join("../../examples/flux", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	chart := t.TempDir()
	if err := os.CopyFS(chart, os.DirFS("../../examples/flux/charts/queue")); err != nil {
		t.Fatal(err)
	}
	start, _, _ := strings.Cut(read("charts/queue/templates/deployment.yaml"), "      {{- with")
	write(t, filepath.Join(chart, "templates", "deployment.yaml"), start+ending+"\n")
	return input{workspace.Request{Charts: []string{chart}}, read("apps/prod/queue.yaml")}
}

func TestPatchRepairsTheChartAndOutlivesTheFault(t *testing.T) {
	for name, template := range faultyTemplates() {
		t.Run(name, func(t *testing.T) {
			in := faultyChart(t, template)
			if safe := mustCheck(t, in, check.Options{Fix: finding.FixSafe}); len(safe.Changes) > 0 || safe.Count(finding.Error) == 0 {
				t.Fatalf("a safe fix gives %+v", safe)
			}
			fixed := mustCheck(t, in, check.Options{Fix: finding.FixUnsafe})
			if len(fixed.Changes) != 1 || fixed.Count(finding.Error)+fixed.Count(finding.Warning) > 0 {
				t.Fatalf("an unsafe fix gives %+v", fixed.Findings)
			}
			for _, next := range []input{in, faultyChart(t, mendedTemplate)} {
				next.manifests = string(fixed.Changes[0].After)
				if again := mustCheck(t, next, check.Options{Fix: finding.FixUnsafe}); len(again.Findings)+len(again.Changes) > 0 {
					t.Errorf("with the patch\n%s\nthere is still %+v", fixed.Changes[0].After, again.Findings)
				}
			}
		})
	}
}

func TestPatchIsOnlyShownWhereItCouldBeWrong(t *testing.T) {
	for name, more := range map[string]string{
		"unseen values": "  valuesFrom: [{kind: Secret, name: absent}]\n",
		"SOPS":          "sops: {version: 3.9.0}\n",
	} {
		t.Run(name, func(t *testing.T) {
			in := faultyChart(t, faultyTemplates()["string"])
			in.manifests += more
			result := mustCheck(t, in, check.Options{Fix: finding.FixUnsafe})
			if fix := result.Findings[0].Fix; len(result.Changes) > 0 || fix.Safety != finding.Suggestion || !strings.HasPrefix(fix.Candidates[0], "postRenderers:") {
				t.Errorf("changes %d, fix %+v", len(result.Changes), fix)
			}
		})
	}
}

func TestPatchFollowsThePostRenderersThatExist(t *testing.T) {
	const existing = "  postRenderers:\n  - kustomize:\n      images: [{name: queue, newTag: v2}]\n"
	in := faultyChart(t, faultyTemplates()["stray key"])
	before := in.manifests + existing
	in.manifests = before
	changes := mustCheck(t, in, check.Options{Fix: finding.FixUnsafe}).Changes
	if len(changes) != 1 {
		t.Fatalf("%d changes", len(changes))
	}
	if after := string(changes[0].After); !strings.HasPrefix(after, before+"  - kustomize:\n") {
		t.Errorf("the release became:\n%s", after)
	}
}

func TestPatchFindsAnObjectWhoseNameIsAVariable(t *testing.T) {
	in := faultyChart(t, faultyTemplates()["stray key"])
	in.manifests = strings.Replace(in.manifests, "releaseName: queue", "releaseName: ${APP}", 1)
	changes := mustCheck(t, in, check.Options{Fix: finding.FixUnsafe}).Changes
	if len(changes) != 1 || strings.Count(string(changes[0].After), "${APP}") != 2 {
		t.Fatalf("changes: %+v", changes)
	}
	in.manifests = string(changes[0].After)
	if again := mustCheck(t, in, check.Options{}); len(again.Findings) > 0 {
		t.Errorf("there is still %+v", again.Findings)
	}
}
