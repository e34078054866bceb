package gitops

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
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

// inputOf reads a folder that holds only manifests and kustomizations.
func inputOf(t testing.TB, dir string) Input {
	t.Helper()
	in := Input{Whole: true}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if source := (check.Input{Name: path, Data: data}); entry.Name() == "kustomization.yaml" {
			in.Kustomizations = append(in.Kustomizations, source)
		} else {
			in.Manifests = append(in.Manifests, source)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func mustCheck(t testing.TB, in Input, opts check.Options) *finding.Result {
	t.Helper()
	output, err := Check(t.Context(), in, opts)
	if err == nil {
		err = output.Finish(opts.Policy)
	}
	if err != nil {
		t.Fatal(err)
	}
	return output.Result
}

// verdicts gives the severity and rule of each finding.
func verdicts(result *finding.Result) []string {
	var all []string
	for _, f := range result.Findings {
		all = append(all, string(f.Severity)+" "+f.Rule)
	}
	return all
}
