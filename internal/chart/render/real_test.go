package render_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
)

const kubeVersion = "1.34.0"

// TestRendersAsHelm compares every field with what `helm template` gives, for the programs named by HELM3 and HELM4.
// CHARTS is a pattern for other chart folders than those in testdata.
func TestRendersAsHelm(t *testing.T) {
	pattern := cmp.Or(os.Getenv("CHARTS"), "testdata/*")
	charts, err := filepath.Glob(filepath.Join(pattern, "Chart.yaml"))
	if err != nil || len(charts) == 0 {
		t.Fatalf("no chart matches %s: %v", pattern, err)
	}
	for _, helm := range []render.Helm{render.Helm3, render.Helm4} {
		variable := fmt.Sprint("HELM", helm)
		t.Run(variable, func(t *testing.T) {
			if os.Getenv(variable) == "" {
				t.Skipf("%s is not set; `make test` installs Helm and sets it", variable)
			}
			for _, file := range charts {
				folder := filepath.Dir(file)
				t.Run(filepath.Base(folder), func(t *testing.T) { compare(t, folder, helm, os.Getenv(variable)) })
			}
		})
	}
}

func compare(t *testing.T, folder string, helm render.Helm, program string) {
	// One render comes before Helm's and the others after it, so that a printed time is seen to change.
	got, err := ourFields(folder, helm)
	want, helmErr := helmFields(t, program, folder)
	switch {
	case (err == nil) != (helmErr == nil):
		t.Fatalf("Helm says %v, and we say %v", helmErr, err)
	case err != nil:
		t.Skipf("both refuse it: %v", err)
	}
	const mostRenders = 8 // An order that is left to chance may come out the same a few times.
	random := map[string]bool{}
	differing := func() []string {
		return slices.DeleteFunc(got.differences(want), func(place string) bool { return random[place] })
	}
	for i := 0; i < mostRenders && len(differing()) > 0; i++ {
		again, err := ourFields(folder, helm)
		if err != nil {
			t.Fatal(err)
		}
		for _, place := range got.differences(again) {
			random[place] = true
		}
	}
	t.Logf("%d fields, %d of them random", len(want), len(random))
	for _, place := range differing() {
		t.Errorf("%s (-helm +ours):\n%s", place, gocmp.Diff(want[place], got[place]))
	}
}

func ourFields(folder string, helm render.Helm) (fields, error) {
	chart, err := render.Load(os.DirFS(folder), ".", folder, everyLink)
	if err == nil {
		chart, err = chart.For(helm)
	}
	if err != nil {
		return nil, err
	}
	out, err := chart.Render(render.Values{}, render.Install{KubeVersion: kubeVersion})
	if err != nil {
		return nil, err
	}
	return fieldsOf(out.Manifests)
}

func helmFields(t *testing.T, program, folder string) (fields, error) {
	// Helm would fetch the schemas that values.schema.json refers to.
	command := exec.CommandContext(t.Context(), program, "template", folder, "--kube-version", kubeVersion, "--skip-schema-validation")
	var stderr bytes.Buffer
	command.Stderr = &stderr
	stream, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, &stderr)
	}
	var manifests []render.Manifest
	for _, document := range strings.Split("\n"+strings.TrimSuffix(string(stream), "\n"), "\n---\n# Source: ")[1:] {
		template, text, _ := strings.Cut(document, "\n")
		manifests = append(manifests, render.Manifest{Template: template, Text: text + "\n"})
	}
	return fieldsOf(manifests)
}

// fields holds the values at each path of each template's documents. They are sorted, since Helm reorders documents.
type fields map[string][]string

func fieldsOf(manifests []render.Manifest) (fields, error) {
	f := fields{}
	for _, m := range manifests {
		var document render.Values
		if err := yaml.Unmarshal([]byte(m.Text), &document); err != nil {
			return nil, fmt.Errorf("%s: %w", m.Template, err)
		}
		if document != nil { // Helm 4.2 prints some empty documents, and 4.3 does not.
			f.add(m.Template+" ", document)
		}
	}
	for _, values := range f {
		slices.Sort(values)
	}
	return f, nil
}

func (f fields) add(place string, value any) {
	if entries, _ := value.(render.Values); len(entries) > 0 {
		for key, entry := range entries {
			f.add(place+"."+key, entry)
		}
	} else if items, _ := value.([]any); len(items) > 0 {
		for i, item := range items {
			f.add(fmt.Sprintf("%s[%d]", place, i), item)
		}
	} else {
		f[place] = append(f[place], fmt.Sprintf("%#v", value))
	}
}

func (f fields) differences(other fields) []string {
	both := maps.Clone(f)
	maps.Copy(both, other)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(place string) bool { return slices.Equal(f[place], other[place]) })
}
