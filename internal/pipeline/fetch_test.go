package pipeline

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
)

const faultyRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec:
  values: {nodeSelector: {spot: true}}
  `

func helmForTest(t *testing.T) string {
	t.Helper()
	program := os.Getenv("HELM3")
	if program == "" {
		t.Skip("HELM3 is not set; `make test` installs Helm and sets it")
	}
	for _, name := range []string{"HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME"} {
		t.Setenv(name, t.TempDir())
	}
	return program
}

// serveChart serves the example chart as a Helm repository and as an OCI registry, and counts the requests.
func serveChart(t *testing.T, helm string) (host string, requests *atomic.Int64) {
	t.Helper()
	dir := t.TempDir()
	if said, err := exec.Command(helm, "package", "../../examples/flux/charts/shop", "-d", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	archive, err := os.ReadFile(filepath.Join(dir, "shop-0.1.0.tgz"))
	if err != nil {
		t.Fatal(err)
	}
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	digest := func(content string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(content))) }
	files := map[string]string{
		"/index.yaml":        "apiVersion: v1\nentries: {shop: [{apiVersion: v2, name: shop, version: 0.1.0, urls: [shop-0.1.0.tgz]}]}",
		"/shop-0.1.0.tgz":    string(archive),
		"/v2/shop/tags/list": `{"name":"shop","tags":["0.1.0"]}`,
	}
	blob := func(mediaType, content string) string {
		files["/v2/shop/blobs/"+digest(content)] = content
		return fmt.Sprintf(`{"mediaType":"application/vnd.cncf.helm.%s","digest":%q,"size":%d}`, mediaType, digest(content), len(content))
	}
	image := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"config":%s,"layers":[%s]}`, manifestType,
		blob("config.v1+json", `{"name":"shop","version":"0.1.0"}`), blob("chart.content.v1.tar+gzip", string(archive)))
	files["/v2/shop/manifests/0.1.0"], files["/v2/shop/manifests/"+digest(image)] = image, image

	requests = new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		content, found := files[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		if content == image {
			w.Header().Set("Content-Type", manifestType)
		}
		w.Header().Set("Docker-Content-Digest", digest(content))
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		fmt.Fprint(w, content)
	}))
	t.Cleanup(server.Close)
	return strings.TrimPrefix(server.URL, "http://"), requests
}

func source(kind, spec string) string {
	return fmt.Sprintf("\n---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: %s\nmetadata: {name: it}\nspec: %s\n", kind, spec)
}

func TestFetch(t *testing.T) {
	helm := helmForTest(t)
	host, requests := serveChart(t, helm)
	const chart = "{chart: shop, version: 0.1.x, sourceRef: {kind: HelmRepository, name: it}}"
	repository := source("HelmRepository", `{url: "http://`+host+`"}`)
	for name, text := range map[string]string{
		"HelmRepository": "chart: {spec: " + chart + "}" + repository,
		"HelmChart":      "chartRef: {kind: HelmChart, name: it}" + source("HelmChart", chart) + repository,
		"OCI HelmRepository": "chart: {spec: " + chart + "}" +
			source("HelmRepository", `{type: oci, insecure: true, url: "oci://`+host+`"}`),
		"OCIRepository": "chartRef: {kind: OCIRepository, name: it}" +
			source("OCIRepository", `{insecure: true, url: "oci://`+host+`/shop", ref: {tag: 0.1.0}}`),
	} {
		t.Run(name, func(t *testing.T) {
			in := input{manifests: faultyRelease + text}
			step := func(name string, wantNetwork bool, want ...string) {
				requests.Store(0)
				result := mustCheck(t, in, check.Options{})
				if !slices.Equal(verdicts(result), want) || (requests.Load() > 0) != wantNetwork {
					t.Errorf("%s: %d requests, findings %+v; want %v", name, requests.Load(), result.Findings, want)
				}
			}
			step("offline", false, "warning wrong-type", "note partial-check")
			in.Helm, in.CacheDir = helm, t.TempDir()
			step("first fetch", true, "error wrong-type")
			step("cached", false, "error wrong-type")
		})
	}
}

func TestFailedFetchHidesNothingAndShowsNoPassword(t *testing.T) {
	helm := helmForTest(t)
	host, _ := serveChart(t, helm)
	text := faultyRelease + "chart: {spec: {chart: shop, sourceRef: {kind: HelmRepository, name: it}}}" +
		source("HelmRepository", `{url: "http://user:hunter2@`+host+`/absent"}`)
	result := mustCheck(t, input{workspace.Request{Helm: helm, CacheDir: t.TempDir()}, text}, check.Options{})
	if want := []string{"warning wrong-type", "error unchecked-release"}; !slices.Equal(verdicts(result), want) {
		t.Fatalf("findings %+v, want %v", result.Findings, want)
	}
	if message := result.Findings[1].Message; strings.Contains(message, "hunter2") || !strings.Contains(message, host) {
		t.Errorf("message: %s", message)
	}
}
