package finding

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func finished(t *testing.T, policy Policy, findings ...Finding) []Finding {
	t.Helper()
	result := Result{Findings: findings}
	if err := result.Finish(policy); err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

func at(line int, name string, origin Origin) Finding {
	return Finding{Rule: "r", Severity: Error, Place: Place{File: "values.yaml", Line: line}, Object: Object{Kind: "Pod", Name: name}, Origin: origin}
}

func TestFinishIgnoresSortsAndKeepsOneOfEach(t *testing.T) {
	shop, blog := Origin{Cause: InValues, Release: &Result{}}, Origin{Cause: InValues, Release: &Result{}}
	var got []string
	for _, f := range finished(t, Policy{Ignore: []Ignore{{Object: "Pod/legacy"}}},
		at(9, "legacy", shop), at(9, "web", shop), at(9, "api", shop), at(9, "web", shop), at(9, "blog", blog),
		at(1, "annotated", Origin{Ignored: []string{"other", "r"}}), at(1, "all", Origin{Ignored: []string{"all"}}),
		at(5, "first", Origin{Cause: InTemplate}), at(5, "second", Origin{Cause: InTemplate, Ordinal: 1}), at(5, "other release", Origin{Cause: InTemplate}),
	) {
		got = append(got, strings.TrimSpace(f.Object.Name+" "+f.Effect))
	}
	if diff := cmp.Diff([]string{"first", "second", "web The same holds for Pod api."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestANameCannotStartALine(t *testing.T) {
	f := finished(t, Policy{}, Finding{Effect: "The API server rejects Deployment a\n::error::b."})[0]
	if f.Effect != `The API server rejects Deployment a\n::error::b.` {
		t.Error(f.Effect)
	}
}

func TestQuotesLeaveOutSecretLines(t *testing.T) {
	source := manifest.NewFile("", []byte("env:\n- name: DB_PASSWORD\n  value: hunter2\n"))
	f := finished(t, Policy{}, Finding{Quotes: []Quote{{"It rendered:", source, 1, 3, nil}, {"It says:", source, 1, 1, []int{1}}}})[0]
	if want := "It rendered:\n     1 | env:\n     2 | - name: DB_PASSWORD\n     3 | (hidden)"; f.Effect != want {
		t.Error(f.Effect)
	}
}

func TestEditsOfOneFileAreMerged(t *testing.T) {
	merge := func(edits ...manifest.Edit) ([]Change, error) {
		var result Result
		for _, edit := range edits {
			// Each check has read the file for itself.
			result.Edits = append(result.Edits, manifest.FileEdits{File: manifest.NewFile("file.yaml", []byte("a\nb\nc\n")), Edits: []manifest.Edit{edit}})
		}
		err := result.Finish(Policy{})
		return result.Changes, err
	}
	first, last := manifest.Edit{End: 2, Text: "A\n"}, manifest.Edit{Start: 6, End: 6, Text: "D\n"}
	if changes, err := merge(first, last, first, last); err != nil || len(changes) != 1 || string(changes[0].After) != "A\nb\nc\nD\n" {
		t.Errorf("got %+v, %v", changes, err)
	}
	for _, rival := range []manifest.Edit{{End: 2, Text: "X\n"}, {End: 4}, {Start: 6, End: 6, Text: "E\n"}} {
		if changes, err := merge(first, last, rival); !errors.Is(err, manifest.ErrOverlap) {
			t.Errorf("%+v gave %+v, %v", rival, changes, err)
		}
	}
}
