package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xeipuuv/gojsonschema"

	"github.com/helm-affinity/helm-affinity/internal/check/catalog"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func stringified() finding.Finding {
	return finding.Finding{
		Rule: "stringified", Severity: finding.Error,
		Message: "affinity is a string", Effect: "The install fails.", Advice: "Remove the bar.",
		Place:   finding.Place{File: "my values.yaml", Line: 12, Column: 13, Path: manifest.Keys("web", "affinity")},
		Excerpt: []finding.SourceLine{{Line: 12, Text: "  affinity: |"}},
		Object:  finding.Object{Kind: "Deployment", Name: "shop"}, Template: "templates/web.yaml",
		Fix: &finding.Fix{
			Safety: finding.Safe, Description: "parse the string", Candidates: []string{"affinity:\n  nodeAffinity: {}\n"},
			Edits: []finding.Edit{{Line: 12, Column: 12, EndLine: 12, EndColumn: 14}},
		},
	}
}

func reportOf(findings ...finding.Finding) Report {
	return Report{Result: &finding.Result{Findings: findings, Checked: 2, Skipped: 1}, Version: "1.0.0", HowToFix: "run fix"}
}

func render(t *testing.T, r Report, format Format) string {
	t.Helper()
	out, err := r.Render(format)
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestText(t *testing.T) {
	want := `my values.yaml:12:13: error: affinity is a string [stringified]
   12 |   affinity: |
      |             ^
  Deployment shop (templates/web.yaml), at web.affinity
  The install fails.
  Remove the bar.
  Fix: parse the string
      affinity:
        nodeAffinity: {}

1 error (2 objects checked, 1 skipped). 1 fixable: run fix.
`
	if diff := cmp.Diff(want, render(t, reportOf(stringified()), Text)); diff != "" {
		t.Error(diff)
	}
}

func TestTextShowsASharedRepairOnce(t *testing.T) {
	if text := render(t, reportOf(stringified(), stringified()), Text); strings.Count(text, "Fix: ") != 1 {
		t.Error(text)
	}
}

func TestCaretStandsUnderItsColumn(t *testing.T) {
	long := strings.Repeat("x", 500)
	tests := map[string]struct {
		line   string
		column int
		want   string
	}{
		"wide characters": {"名前: x", 5, "| 名前: x\n      |       ^\n"},
		"an escape":       {"\x1b: x", 4, `| \x1b: x` + "\n      |       ^\n"},
		"past the end":    {"a:", 9, "| a:\n      |   ^\n"},
		"a long line":     {long + "!" + long, 501, "| ..." + long[:80] + "!" + long[:79] + "...\n      | " + strings.Repeat(" ", 83) + "^\n"},
	}
	for name, test := range tests {
		f := stringified()
		f.Excerpt[0].Text, f.Column = test.line, test.column
		if text := render(t, reportOf(f), Text); !strings.Contains(text, test.want) {
			t.Errorf("%s: got\n%s", name, text)
		}
	}
}

func TestTextNeverHidesAnErrorBehindWarnings(t *testing.T) {
	var findings []finding.Finding
	for range maxShown + 5 {
		findings = append(findings, finding.Finding{Rule: "minor", Severity: finding.Warning})
	}
	text := render(t, reportOf(append(findings, stringified())...), Text)
	if !strings.Contains(text, "[stringified]") || !strings.Contains(text, "6 more not shown") {
		t.Error(text[len(text)-400:])
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const nasty = "a\x1b[2J\r\n::error::b\u009b\u202e\x00\xff]]><x>&\"%0A,"
	f := stringified()
	f.Message, f.File, f.Path, f.Effect, f.Object.Name, f.Excerpt[0].Text = nasty, nasty, manifest.Keys(nasty), nasty, nasty, nasty
	f.Fix.Candidates, f.Fix.Description, f.Fix.Edits[0].Text = []string{nasty}, nasty, nasty
	for _, format := range Formats() {
		out := render(t, reportOf(f), Format(format))
		if joined := strings.ReplaceAll(out, "\n", ""); joined != Escape(joined) {
			t.Errorf("%s holds a control character: %q", format, out)
		}
		if Format(format) == GitHub && strings.Count(out, "\n") != 2 {
			t.Errorf("an annotation spans lines: %q", out)
		}
	}

	var decoded struct{ Findings []struct{ Message string } }
	if err := json.Unmarshal([]byte(render(t, reportOf(f), JSON)), &decoded); err != nil {
		t.Fatal(err)
	}
	if got := decoded.Findings[0].Message; got != strings.ToValidUTF8(nasty, "\ufffd") {
		t.Errorf("JSON gives back %q", got)
	}
	var suites junitSuites
	if err := xml.Unmarshal([]byte(render(t, reportOf(f), JUnit)), &suites); err != nil {
		t.Fatal(err)
	}
	if got := suites.Suite.Cases[0].Failure.Message; got != Escape(nasty) {
		t.Errorf("JUnit gives back %q", got)
	}
}

func TestGitHub(t *testing.T) {
	f := finding.Finding{Rule: "r", Severity: finding.Note, Message: "100%", Advice: "Do this.", Place: finding.Place{File: "a,b:c.yaml", Line: 3, Column: 4}}
	want := "::notice title=r,file=a%2Cb%3Ac.yaml,line=3,col=4::100%25%0ADo this.\n"
	if got := render(t, reportOf(f), GitHub); !strings.HasPrefix(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestJUnitFailsWhenTheRunDoes(t *testing.T) {
	fixed := stringified()
	fixed.Fix.Applied = true
	r := reportOf(fixed, finding.Finding{Severity: finding.Warning}, finding.Finding{Severity: finding.Note})
	for failures, strict := range []bool{false, true} {
		r.Strict = strict
		want := fmt.Sprintf(`tests="5" failures="%d" errors="0" skipped="1"`, failures)
		if got := render(t, r, JUnit); !strings.Contains(got, want) || r.Failed() != strict {
			t.Errorf("with strict %v: %s", strict, got)
		}
	}
}

func TestSARIFHasPositionsAndFixes(t *testing.T) {
	fixed := stringified()
	fixed.Fix.Applied = true
	var log sarifLog
	if err := json.Unmarshal([]byte(render(t, reportOf(fixed, stringified()), SARIF)), &log); err != nil {
		t.Fatal(err)
	}
	results := log.Runs[0].Results
	if len(results) != 1 || len(log.Runs[0].Tool.Driver.Rules) != len(catalog.Rules()) {
		t.Fatalf("got %+v", log)
	}
	place := sarifPhysicalLocation{sarifArtifact{"my%20values.yaml"}, sarifRegion{StartLine: 12, StartColumn: 13}}
	if diff := cmp.Diff(place, results[0].Locations[0].Physical); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]sarifReplacement{{Deleted: sarifRegion{12, 12, 12, 14}}}, results[0].Fixes[0].Changes[0].Replacements); diff != "" {
		t.Error(diff)
	}
}

func TestSARIFMatchesThePublishedSchema(t *testing.T) {
	path := os.Getenv("SARIF_SCHEMA")
	if path == "" {
		t.Skip("set SARIF_SCHEMA to a copy of " + sarifSchema)
	}
	schema, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	stdin := finding.Finding{Rule: "r", Severity: finding.Note, Message: "{0}", Place: finding.Place{File: "<stdin>"}}
	for _, r := range []Report{reportOf(), reportOf(stringified(), stdin, finding.Finding{Rule: "r", Severity: finding.Warning})} {
		verdict, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(schema), gojsonschema.NewStringLoader(render(t, r, SARIF)))
		if err != nil {
			t.Fatal(err)
		}
		if !verdict.Valid() {
			t.Error(verdict.Errors())
		}
	}
}
