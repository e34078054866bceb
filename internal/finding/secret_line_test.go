package finding_test

import (
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func TestSecretLineIsInNoExcerptOrDiff(t *testing.T) {
	for _, isSecret := range []bool{false, true} {
		file := manifest.NewFile("my.yaml", []byte("a: 1\npin: 48151623\nb: 2\n"))
		result := finding.Result{
			Findings: []finding.Finding{
				{Rule: "other", Severity: finding.Warning, Place: finding.Place{File: file.Name, Line: 1, Source: file}},
				{Rule: "retyped-value", Severity: finding.Warning, Place: finding.Place{File: file.Name, Line: 2, Source: file, SecretLine: isSecret}},
			},
			Edits: []manifest.FileEdits{{File: file, Edits: []manifest.Edit{{Start: 3, End: 4, Text: "3"}}}},
		}
		if err := result.Finish(finding.Policy{}); err != nil {
			t.Fatal(err)
		}
		if hidden := len(result.Findings[1].Excerpt) == 0; hidden != isSecret || result.Changes[0].Sensitive != isSecret {
			t.Errorf("secret: %t; but excerpt hidden: %t, diff hidden: %t", isSecret, hidden, result.Changes[0].Sensitive)
		}
	}
}
