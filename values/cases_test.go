package values_test

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/helm-affinity/helm-affinity/rules"
	"github.com/helm-affinity/helm-affinity/values"
)

var update = flag.Bool("update", false, "rewrite the expectations in testdata")

// deployment is a helper in every test chart. It ends inside the pod spec, where a case's template goes on.
const deployment = `{{- define "deployment" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ . }}
spec:
  selector:
    matchLabels: {app: {{ . }}}
  template:
    metadata:
      labels: {app: {{ . }}}
    spec:
      containers: [{name: main, image: "main:1"}]
{{- end }}`

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

// TestCases runs the archives in testdata/cases. Each holds a chart under chart/, values files named input*.yaml,
// and "flags", one a line. It expects the report in want/findings, and in want/ each file that all fixes change.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/cases/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			path, _ := filepath.Abs(path)
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			given := slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool { return strings.HasPrefix(f.Name, "want/") })
			got := txtar.Format(&txtar.Archive{Comment: archive.Comment, Files: append(given, runCase(t, given)...)})
			if *update {
				if err := os.WriteFile(path, got, 0o644); err != nil {
					t.Fatal(err)
				}
			} else if diff := cmp.Diff(string(txtar.Format(archive)), string(got)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func runCase(t *testing.T, files []txtar.File) []txtar.File {
	t.Helper()
	release, check := unpack(t, files)
	result, err := check(release, rules.FixNone)
	if err != nil {
		return []txtar.File{{Name: "want/error", Data: []byte(err.Error() + "\n")}}
	}
	if len(result.Changes) > 0 {
		t.Error("a check changed a file")
	}
	outcome := []txtar.File{{Name: "want/findings", Data: []byte(describe(result.Findings))}}

	safe := slices.ContainsFunc(result.Findings, func(f rules.Finding) bool { return f.Fix != nil && f.Fix.Safety == rules.Safe })
	if result, err = check(release, rules.FixSafe); err != nil || safe != (len(result.Changes) > 0) {
		t.Errorf("a safe fix was offered: %t; but fixing gave %v, %v", safe, result, err)
	}
	if result, err = check(release, rules.FixUnsafe); err != nil {
		t.Fatal(err)
	}
	for _, change := range result.Changes {
		outcome = append(outcome, txtar.File{Name: "want/" + change.File, Data: change.After})
		if at := slices.IndexFunc(release.Files, func(s rules.Source) bool { return s.Name == change.File }); at >= 0 {
			release.Files[at].Data = change.After
		} else {
			writeFile(t, change.File, string(change.After))
		}
	}
	again, err := check(release, rules.FixUnsafe)
	if err != nil || len(again.Changes) > 0 || again.Count(rules.Error) != result.Count(rules.Error) {
		t.Errorf("a second run differs: %v, %v", again, err)
	}
	return outcome
}

// unpack writes a case's files into a new working directory.
func unpack(t *testing.T, files []txtar.File) (values.Release, func(values.Release, rules.FixLevel) (*rules.Result, error)) {
	t.Helper()
	t.Chdir(t.TempDir())
	var release values.Release
	var opts rules.Options
	probe := false
	for _, file := range files {
		switch {
		case file.Name == "flags":
			probe = readFlags(t, string(file.Data), &release, &opts)
		case strings.HasPrefix(file.Name, "input"):
			release.Files = append(release.Files, rules.Source{Name: file.Name, Data: file.Data})
		default:
			writeFile(t, file.Name, string(file.Data))
		}
		if folder, _, ok := strings.Cut(file.Name, "/templates/"); ok {
			release.Chart = "chart"
			for _, chart := range []string{"chart", folder} {
				if _, err := os.Stat(chart + "/Chart.yaml"); err != nil {
					writeFile(t, chart+"/Chart.yaml", "{apiVersion: v2, version: 1.0.0, name: "+filepath.Base(chart)+"}")
				}
			}
			writeFile(t, "chart/templates/_deployment.tpl", deployment)
		}
	}
	return release, func(release values.Release, level rules.FixLevel) (*rules.Result, error) {
		if opts.Fix = level; probe {
			return values.Probe(release, opts, nil)
		}
		return values.Check(release, opts)
	}
}

func readFlags(t *testing.T, text string, release *values.Release, opts *rules.Options) (probe bool) {
	t.Helper()
	set := flag.NewFlagSet("", flag.ContinueOnError)
	set.StringVar(&release.Name, "release", "", "")
	set.StringVar(&opts.Namespace, "namespace", "", "")
	set.StringVar(&opts.KubeVersion, "kube-version", "", "")
	set.BoolVar(&probe, "probe", false, "")
	for name, list := range map[string]*[]string{
		"set": &release.Set, "set-string": &release.SetString, "set-json": &release.SetJSON,
		"set-file": &release.SetFile, "set-literal": &release.SetLiteral, "api-versions": &release.APIVersions,
	} {
		set.Func(name, "", func(value string) error { *list = append(*list, value); return nil })
	}
	if err := set.Parse(strings.Split(strings.TrimSpace(text), "\n")); err != nil {
		t.Fatal(err)
	}
	return probe
}

func writeFile(tb testing.TB, name, text string) {
	tb.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
		tb.Fatal(err)
	}
}

// describe gives the words of the values checker's own rules. Those of the other rules have their own tests.
func describe(findings []rules.Finding) string {
	own := []string{"invalid-values", "unquoted-template", "render-failure", "unknown-preset", "kept-default"}
	var text strings.Builder
	for i := range findings {
		f := &findings[i]
		fmt.Fprintf(&text, "%s:%d:%d: %s [%s] at %s", f.File, f.Line, f.Column, f.Severity, f.Rule, f.Path)
		if f.Fix != nil {
			fmt.Fprintf(&text, " (%s)", f.Fix.Safety)
		}
		text.WriteString("\n")
		if f.Fix != nil && (strings.Contains(f.Fix.Description, "(not automatic") || strings.Contains(f.Fix.Description, "(unsafe here") || strings.Contains(f.Fix.Description, "tpl")) {
			text.WriteString("  " + f.Fix.Description + "\n")
		}
		if slices.Contains(own, f.Rule) || strings.HasSuffix(f.Rule, "-value") && f.Rule != "invalid-value" || strings.Contains(f.Message, "confirm") || strings.HasPrefix(f.Advice, "It comes from") || strings.HasPrefix(f.Message, "with this") {
			for line := range strings.Lines(strings.Join([]string{f.Message, f.Effect, f.Advice}, "\n")) {
				if line != "\n" {
					text.WriteString("  " + strings.TrimRight(line, " \n") + "\n")
				}
			}
		}
	}
	return text.String()
}
