package pipeline

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

const podTemplate = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: web, image: web}]
  tolerations: {{ toJson .Values.tolerations }}
`

// inMemory gives a tree that works in /repo, a Git work tree with a chart. A text that begins with "-> " is a link.
func inMemory(texts map[string]string) *files.Tree {
	tree := fstest.MapFS{
		"repo/.git/config":            {},
		"repo/web/Chart.yaml":         {Data: []byte("{apiVersion: v2, name: web, version: 1.0.0}")},
		"repo/web/templates/pod.yaml": {Data: []byte(podTemplate)},
	}
	for name, text := range texts {
		target, isLink := strings.CutPrefix(text, "-> ")
		if tree["repo/"+name] = (&fstest.MapFile{Data: []byte(target)}); isLink {
			tree["repo/"+name].Mode = fs.ModeSymlink
		}
	}
	return files.New(tree, "/repo")
}

func TestFluxRepositoryInMemory(t *testing.T) {
	const source = "sourceRef: {kind: GitRepository, name: flux-system}"
	tree := inMemory(map[string]string{
		"cluster/apps.yaml": "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\n" +
			"spec: {path: ./prod, targetNamespace: shop, " + source + "}\n",
		"base/kustomization.yaml": "resources: [release.yaml]\n",
		"base/release.yaml": "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web}\nspec:\n" +
			"  chart: {spec: {chart: ./charts/web, " + source + "}}\n  valuesFrom: [{kind: ConfigMap, name: site}]\n",
		"charts/web":              "-> ../web",
		"prod/kustomization.yaml": "resources: [../base]\nconfigMapGenerator: [{name: site, files: [values.yaml]}]\n",
		"prod/values.yaml":        "tolerations:\n  key: spot\n  operator: Exists\n",
	})
	result := mustRun(t, tree, workspace.Request{Targets: []string{"."}}, check.Options{Fix: finding.FixSafe})
	if !slices.Equal(verdicts(result), []string{"error wrong-type"}) || result.Findings[0].Location() != "prod/values.yaml:1" {
		t.Fatalf("findings: %+v", result.Findings)
	}
	if len(result.Changes) != 1 || string(result.Changes[0].After) != "tolerations:\n  - key: spot\n    operator: Exists\n" {
		t.Errorf("changes: %+v", result.Changes)
	}
}

func TestFileWithTwoNamesIsChangedOnce(t *testing.T) {
	tree := inMemory(map[string]string{
		"shared.yaml":     "\ufefftolerations:\n  key: spot\n  operator: Exists\n",
		"web/values.yaml": "-> ../shared.yaml",
	})
	changes := mustRun(t, tree, workspace.Request{Targets: []string{"."}}, check.Options{Fix: finding.FixSafe}).Changes
	if len(changes) != 1 || changes[0].File != "shared.yaml" || !strings.HasPrefix(string(changes[0].After), "\ufefftolerations:\n  - key") {
		t.Errorf("changes: %+v", changes)
	}
}

func TestCancelledRunHasNoFindings(t *testing.T) {
	w, err := workspace.Open(t.Context(), inMemory(nil), workspace.Request{Targets: []string{"."}})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	w.Releases[0].Chart.Load = func(context.Context) (*render.Chart, error) {
		cancel()
		return nil, errors.New("signal: killed")
	}
	if result, err := Run(ctx, w, Options{}); result != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestWillRenderOnlyWithAChart(t *testing.T) {
	for target, want := range map[string]bool{".": true, "web": true, "values.yaml": false, "release.yaml": false} {
		tree := inMemory(map[string]string{"values.yaml": "tolerations: []", "release.yaml": faultyRelease + "chart: {}"})
		called := false
		_, err := workspace.Open(t.Context(), tree, workspace.Request{Targets: []string{target}, WillRender: func() { called = true }})
		if err != nil || called != want {
			t.Errorf("%s: called %t, error %v", target, called, err)
		}
	}
}
