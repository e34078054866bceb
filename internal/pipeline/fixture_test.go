package pipeline

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// input is a request, with the text of a file that it gets on stdin.
type input struct {
	workspace.Request
	manifests string
}

func mustCheck(t testing.TB, in input, opts check.Options) *finding.Result {
	t.Helper()
	if in.manifests != "" {
		in.Targets = []string{"-"}
		in.Stdin, _ = fstest.MapFS{"stdin": {Data: []byte(in.manifests)}}.Open("stdin")
	}
	return mustRun(t, files.OnDisk(), in.Request, opts)
}

func mustRun(t testing.TB, tree *files.Tree, request workspace.Request, opts check.Options) *finding.Result {
	t.Helper()
	w, err := workspace.Open(t.Context(), tree, request)
	if err != nil {
		t.Fatal(err)
	}
	result, err := Run(t.Context(), w, Options{Options: opts})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// verdicts gives the severity and rule of each finding.
func verdicts(result *finding.Result) []string {
	var all []string
	for _, f := range result.Findings {
		all = append(all, string(f.Severity)+" "+f.Rule)
	}
	return all
}
