package cli

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestPull has real Helm pull from a repository at $REPOSITORY and a registry at $REGISTRY, both on loopback.
func TestPull(t *testing.T) {
	server := httptest.NewServer(chartServer(t))
	t.Cleanup(server.Close)
	eachHelm(t, func(t *testing.T, useHelm setup) {
		runScripts(t, "testdata/pull", func(env *testscript.Env) error {
			env.Setenv("REPOSITORY", server.URL)
			env.Setenv("REGISTRY", strings.TrimPrefix(server.URL, "http://"))
			return useHelm(env)
		})
	})
}

// chartServer serves two versions of a chart: the first reads nodeSelector, the second web.nodeSelector.
// Below /private it wants a login. Each address below /once gives values, but only one time.
func chartServer(t *testing.T) http.Handler {
	mux := http.NewServeMux()
	serve := func(path, mediaType string, data []byte) string {
		digest := fmt.Sprintf("sha256:%x", sha256.Sum256(data))
		mux.HandleFunc(strings.Replace(path, "DIGEST", digest, 1), func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", mediaType)
			w.Header().Set("Content-Length", strconv.Itoa(len(data)))
			w.Header().Set("Docker-Content-Digest", digest)
			_, _ = w.Write(data)
		})
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest, len(data))
	}
	index := []byte("apiVersion: v1\nentries:\n  shop:\n")
	for version, key := range map[string]string{"1.0.0": "nodeSelector", "2.0.0": "web.nodeSelector"} {
		metadata := fmt.Sprintf(`{"apiVersion": "v2", "name": "shop", "version": %q, "urls": ["shop-%[1]s.tgz"]}`, version)
		archive := chartArchive(t, metadata, key)
		index = fmt.Appendf(index, "    - %s\n", metadata)
		serve("/shop-"+version+".tgz", "application/gzip", archive)

		const manifestType = "application/vnd.oci.image.manifest.v1+json"
		config := serve("/v2/charts/shop/blobs/DIGEST", "application/vnd.cncf.helm.config.v1+json", []byte(metadata))
		content := serve("/v2/charts/shop/blobs/DIGEST", "application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive)
		manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, manifestType, config, content)
		serve("/v2/charts/shop/manifests/"+version, manifestType, manifest)
		serve("/v2/charts/shop/manifests/DIGEST", manifestType, manifest)
	}
	var asked sync.Map
	mux.HandleFunc("/once/", func(w http.ResponseWriter, r *http.Request) {
		if _, again := asked.LoadOrStore(r.URL.String(), true); again {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write([]byte("# a comment\nnodeSelector: {pool: blue}\nweb: {nodeSelector: {pool: green}}\n"))
	})
	serve("/index.yaml", "text/yaml", index)
	serve("/v2/charts/shop/tags/list", "application/json", []byte(`{"name": "charts/shop", "tags": ["1.0.0", "2.0.0"]}`))
	mux.HandleFunc("/private/", func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "reader" || password != "letmein" {
			http.Error(w, "log in", http.StatusUnauthorized)
			return
		}
		http.StripPrefix("/private", mux).ServeHTTP(w, r)
	})
	return mux
}

func chartArchive(t *testing.T, metadata, key string) []byte {
	t.Helper()
	pod := "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers: [{name: web, image: web}]\n" +
		"  nodeSelector: {{ toJson .Values." + key + " }}\n"
	file := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(text), Mode: os.FileMode(0o644)}
	}
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	files := tar.NewWriter(zipped)
	err := files.AddFS(fstest.MapFS{"shop/Chart.yaml": file(metadata), "shop/values.yaml": file("web: {}"), "shop/templates/pod.yaml": file(pod)})
	if err := errors.Join(err, files.Close(), zipped.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}
