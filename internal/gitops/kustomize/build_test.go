package kustomize

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: kept}\n"

func build(t *testing.T, kustomization string) (Output, error) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"kustomization.yaml": kustomization, "map.yaml": configMap} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Build(Request{Dir: dir, Read: os.ReadFile})
}

func TestBuildLeavesOutWhatNeedsTheNetworkOrAProgram(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the build asked for %s", r.URL)
	}))
	defer server.Close()
	for field, value := range map[string]string{
		"bases":                 `["URL/a.yaml", "URL/org/repo.git//base?ref=main"]`,
		"components":            `["URL/org/repo/part"]`,
		"crds":                  `["URL/a.json"]`,
		"configurations":        `["URL/a.yaml"]`,
		"patches":               `[{path: "URL/a.yaml"}]`,
		"patchesStrategicMerge": `["URL/a.yaml"]`,
		"patchesJson6902":       `[{path: "URL/a.yaml", target: {name: kept}}]`,
		"replacements":          `[{path: "URL/a.yaml"}]`,
		"configMapGenerator":    `[{name: kept, behavior: merge, files: ["a=URL/a", "URL/b"], envs: ["URL/c"]}]`,
		"generators":            `[plugin.yaml]`,
		"transformers":          `["URL/a.yaml", "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: 'URL/a'}"]`,
		"helmCharts":            `[{name: shop, repo: "URL"}]`,
	} {
		t.Run(field, func(t *testing.T) {
			output, err := build(t, "resources: [map.yaml]\n"+field+": "+strings.ReplaceAll(value, "URL", server.URL))
			if err != nil || len(output.Resources) != 1 || len(output.Omissions) != 1 {
				t.Errorf("got %+v, %v; want the local resource and one omission", output, err)
			}
		})
	}
}

func TestBuildRunsBuiltinTransformers(t *testing.T) {
	output, err := build(t, `resources: [map.yaml]
transformers: ["{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: a}, prefix: a-, fieldSpecs: [{path: metadata/name}]}"]`)
	if err != nil || len(output.Resources) != 1 || manifest.Text(manifest.Get(output.Resources[0].Node, "metadata", "name")) != "a-kept" {
		t.Errorf("got %+v, %v", output, err)
	}
}

func TestErrorsQuoteNoContent(t *testing.T) {
	for _, kustomization := range []string{
		`secretGenerator: [{name: a, literals: [hunter2]}]`,
		`secretGenerator: [{name: a, literals: [a=hunter2, a=hunter2]}]`,
		`secretGenerator: [{name: a, literals: hunter2}]`,
		`patches: [{patch: "password: hunter2"}]`,
		`patches: [{patch: "password: hunter2", path: map.yaml}]`,
		`patches: [{patch: "- {op: add, path: /a, value: hunter2}"}]`,
		`patches: [{patch: "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: hunter2}}"}]`,
		`patches: [{patch: "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept, labels: hunter2}, data: [hunter2]}"}, {path: absent}]`,
	} {
		_, err := build(t, "resources: [map.yaml]\n"+kustomization)
		if err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: error %v", kustomization, err)
		}
		t.Log(err)
	}
}
