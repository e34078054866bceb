package rules

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata, and docs/rules.md")

func section(archive *txtar.Archive, name string) []byte {
	if at := slices.IndexFunc(archive.Files, func(f txtar.File) bool { return f.Name == name }); at >= 0 {
		return archive.Files[at].Data
	}
	return nil
}

func fixed(tb testing.TB, data []byte, opts Options) []byte {
	tb.Helper()
	if changes := mustCheck(tb, data, opts).Changes; len(changes) > 0 {
		return changes[0].After
	}
	return data
}

func summary(result *Result) []byte {
	var text []byte
	for _, f := range result.Findings {
		text = fmt.Appendf(text, "%d:%d: %s: %s [%s]\n", f.Line, f.Column, f.Severity, f.Message, f.Rule)
		if f.Fix != nil {
			text = fmt.Appendf(text, "  %s: %s\n", f.Fix.Safety, f.Fix.Description)
		}
	}
	return text
}

// TestCases runs each archive in testdata/cases. Its "input.yaml" must give "findings"; a safe fix must give
// "safe.yaml", and an unsafe one "unsafe.yaml". With no such section, that fix must change nothing more.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/cases/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			want, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			got := txtar.Format(runCase(t, want))
			if *update {
				if err := os.WriteFile(path, got, 0o600); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(txtar.Format(want)), string(got)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func runCase(t *testing.T, archive *txtar.Archive) *txtar.Archive {
	t.Helper()
	input := section(archive, "input.yaml")
	got := &txtar.Archive{Comment: archive.Comment, Files: []txtar.File{
		{Name: "input.yaml", Data: input},
		{Name: "findings", Data: summary(mustCheck(t, asManifest(input), Options{}))},
	}}
	last := asManifest(input)
	for i, name := range []string{"safe.yaml", "unsafe.yaml"} {
		opts := Options{Fix: FixSafe + FixLevel(i)}
		output := fixed(t, asManifest(input), opts)
		if again := fixed(t, output, opts); string(again) != string(output) {
			t.Errorf("a second run changes %s to\n%s", name, again)
		}
		if string(output) != string(last) {
			got.Files = append(got.Files, txtar.File{Name: name, Data: asWritten(input, output)})
		}
		last = output
	}
	return got
}

const (
	podSpecIndent  = "      "
	deploymentHead = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers: [{name: web, image: web}]
`
)

// asManifest puts text with no apiVersion into the pod spec of a Deployment, after its line 10.
func asManifest(text []byte) []byte {
	if strings.Contains(string(text), "apiVersion") {
		return text
	}
	manifest := []byte(deploymentHead)
	for line := range strings.Lines(string(text)) {
		manifest = append(manifest, podSpecIndent+line...)
	}
	return manifest
}

// asWritten undoes asManifest, if the fix left the Deployment around the input alone.
func asWritten(input, output []byte) []byte {
	rest, ok := strings.CutPrefix(string(output), deploymentHead)
	if !ok || strings.Contains(string(input), "apiVersion") {
		return output
	}
	return []byte(strings.ReplaceAll("\n"+rest, "\n"+podSpecIndent, "\n")[1:])
}
