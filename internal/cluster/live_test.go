package cluster

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// serve fakes an API server with two pages of nodes. The handlers replace its answers, by the last word of the path.
func serve(t *testing.T, handlers map[string]http.HandlerFunc) Connection {
	answers := map[string]string{
		"version":                   `{"gitVersion": "v1.34.3"}`,
		"nodes":                     `{"kind": "NodeList", "metadata": {"continue": "2"}, "items": [{"metadata": {"name": "a"}}]}`,
		"nodes2":                    `{"kind": "NodeList", "items": [{"metadata": {"name": "b"}}]}`,
		"namespaces":                `{"kind": "NamespaceList", "items": [{"metadata": {"name": "shop"}}]}`,
		"pods":                      `{"kind": "PodList", "items": []}`,
		"customresourcedefinitions": `{"kind": "CustomResourceDefinitionList", "items": [{"spec": {}}]}`,
	}
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Base(r.URL.Path) + r.FormValue("continue")
		if r.Method != http.MethodGet || name != "version" && r.FormValue("limit") == "" {
			t.Errorf("%s %s is not a paged read", r.Method, r.URL)
		}
		if handler := handlers[name]; handler != nil {
			handler(w, r)
		} else {
			fmt.Fprint(w, answers[name])
		}
	}))
	t.Cleanup(server.Close)
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	text := fmt.Sprintf(`clusters: [{name: fake, cluster: {server: %q, insecure-skip-tls-verify: true}}]
contexts: [{name: one, context: {cluster: fake}}, {name: two, context: {cluster: fake, namespace: shop}}]
current-context: one`, server.URL)
	if err := os.WriteFile(kubeconfig, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Connection{Kubeconfig: kubeconfig}
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
}

func TestLiveReadsEveryPage(t *testing.T) {
	busy := true
	connection := serve(t, map[string]http.HandlerFunc{"pods": func(w http.ResponseWriter, r *http.Request) {
		if got := r.Header.Get("Authorization") + " " + r.Header.Get("Impersonate-User"); got != "Bearer token deployer" {
			t.Errorf("credentials: %q", got)
		}
		if busy {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		}
		busy = false
		fmt.Fprint(w, `{"kind": "PodList"}`)
	}})
	connection.Context, connection.Token, connection.User = "two", "token", "deployer"
	snapshot, err := Live(t.Context(), connection)
	if err != nil {
		t.Fatal(err)
	}
	placement := schedule.Predict(snapshot.Cluster, []*schedule.Workload{{Kind: schedule.Pod, Spec: &corev1.PodSpec{}}})[0]
	got := fmt.Sprintf("%s %s %s %s", snapshot.Version, snapshot.Namespace, placement.Feasible, snapshot.CRDs)
	want := `v1.34.3 shop [a b] [{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","spec":{}}]`
	if got != want || strings.Contains(fmt.Sprint(snapshot.Notes), "no pods") {
		t.Errorf("got %s with %q, want %s", got, snapshot.Notes, want)
	}
}

func TestLiveNeverGivesHalfASnapshot(t *testing.T) {
	for _, tt := range []struct {
		name    string
		handler http.HandlerFunc
		want    string
	}{
		{"pods", answering(http.StatusForbidden, `{"message": "pods is forbidden"}`), "pods is forbidden; ask for that right"},
		{"namespaces", answering(http.StatusForbidden, ""), "cannot list the Namespaces"},
		{"version", answering(http.StatusUnauthorized, ""), "log in again"},
		{"nodes2", answering(http.StatusGone, ""), "the list expired"},
		{"nodes", answering(http.StatusOK, `{"kind": "NodeList"}`), "has no nodes"},
		{"pods", answering(http.StatusOK, "<html>"), "not that of a Kubernetes API server"},
		{"pods", answering(http.StatusOK, "{}"), "not that of a Kubernetes API server"},
		{"customresourcedefinitions", answering(http.StatusBadGateway, "<html>"), "HTTP status 502"},
	} {
		_, err := Live(t.Context(), serve(t, map[string]http.HandlerFunc{tt.name: tt.handler}))
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %q", tt.name, err, tt.want)
		}
	}
}

func TestLiveGivesUpOnASilentServer(t *testing.T) {
	connection := serve(t, map[string]http.HandlerFunc{"version": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }})
	connection.Timeout = 50 * time.Millisecond
	if _, err := Live(t.Context(), connection); err == nil || !strings.Contains(err.Error(), "no answer within 50ms") {
		t.Errorf("got %v", err)
	}
}

func TestLiveDoesWithoutCRDs(t *testing.T) {
	snapshot, err := Live(t.Context(), serve(t, map[string]http.HandlerFunc{"customresourcedefinitions": answering(http.StatusForbidden, "")}))
	if err != nil || !strings.Contains(fmt.Sprint(snapshot.Notes), "CustomResourceDefinitions is forbidden") {
		t.Errorf("got %v, %v", snapshot, err)
	}
}
