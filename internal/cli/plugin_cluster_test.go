//go:build cluster

package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/helm-affinity/helm-affinity/internal/testcluster"
)

// TestPlugin installs the plugin in every way it is shipped, under both Helms, and releases to a real API server.
// The scripts get a namespace of their own, the archives in $DIST and at $DIST_URL, and the source in $REPOSITORY.
func TestPlugin(t *testing.T) {
	dist := buildArchives(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/gzip")
		http.ServeFile(w, r, filepath.Join(dist, filepath.Base(r.URL.Path)))
	}))
	t.Cleanup(server.Close)
	repository := snapshotRepository(t)
	toolchain := goEnvironment(t)
	cluster := testcluster.Start(t, testcluster.Options{})
	var scripts atomic.Int32

	eachHelm(t, func(t *testing.T, useHelm setup) {
		runScripts(t, "testdata/plugin", func(env *testscript.Env) error {
			env.Vars = append(env.Vars, toolchain...)
			env.Setenv("KUBECONFIG", cluster.Kubeconfig)
			env.Setenv("NAMESPACE", fmt.Sprint("script-", scripts.Add(1)))
			env.Setenv("DIST", dist)
			env.Setenv("DIST_URL", server.URL)
			env.Setenv("ARCHIVE", fmt.Sprintf("helm-affinity-%s-%s-%s", version, runtime.GOOS, runtime.GOARCH))
			env.Setenv("REPOSITORY", repository)
			// Only what a script installs may answer to the name helm-affinity.
			_, withoutTestBinary, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			env.Setenv("PATH", withoutTestBinary)
			return useHelm(env)
		})
	})
}

// TestNeighbours runs the examples for other tools with those tools.
func TestNeighbours(t *testing.T) {
	repository, toolchain := snapshotRepository(t), goEnvironment(t)
	runScripts(t, "testdata/neighbours", func(env *testscript.Env) error {
		env.Vars = append(env.Vars, toolchain...)
		env.Setenv("REPOSITORY", repository)
		env.Setenv("HELM3", helmProgram(t, "3"))
		env.Setenv("HELM4", helmProgram(t, "4"))
		return nil
	})
}

func TestArchivesAreReproducible(t *testing.T) {
	first, firstErr := os.ReadFile(filepath.Join(buildArchives(t), "checksums.txt"))
	second, secondErr := os.ReadFile(filepath.Join(buildArchives(t), "checksums.txt"))
	if err := errors.Join(firstErr, secondErr); err != nil || string(first) != string(second) || len(first) == 0 {
		t.Errorf("the checksums differ (%v):\n%s\n%s", err, first, second)
	}
}

func buildArchives(t *testing.T) string {
	t.Helper()
	dist := t.TempDir()
	runIn(t, repositoryRoot(t), "make", "dist", "DIST="+dist, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)
	return dist
}

// snapshotRepository commits the work tree to a new repository, so that uncommitted work is tested too.
func snapshotRepository(t *testing.T) string {
	t.Helper()
	repository := filepath.Join(t.TempDir(), "helm-affinity")
	git := func(args ...string) {
		common := []string{"--git-dir", filepath.Join(repository, ".git"), "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}
		runIn(t, repositoryRoot(t), "git", append(common, args...)...)
	}
	runIn(t, ".", "git", "init", "--quiet", repository)
	git("add", "--all")
	git("commit", "--quiet", "--no-gpg-sign", "--no-verify", "--message", "Snapshot")
	git("tag", "--no-sign", "v"+version)
	return repository
}

// goEnvironment lets a script build from the caches of the real home folder.
func goEnvironment(t *testing.T) []string {
	t.Helper()
	var variables []string
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED"} {
		variables = append(variables, name+"="+strings.TrimSpace(runIn(t, ".", "go", "env", name)))
	}
	return append(variables, "GOPROXY=off")
}

func runIn(t *testing.T, folder, program string, args ...string) string {
	t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = folder
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return string(output)
}
