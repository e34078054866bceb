package render_test

import (
	"testing"
	"testing/fstest"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
)

func TestReleasesOfAChartShareItsParsedTemplates(t *testing.T) {
	chart, err := render.Load(fstest.MapFS{
		"c/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: c, version: 1.0.0}")},
		"c/templates/t.yaml": {Data: []byte("a: {{ toYaml .Values.a }}")},
	}, "c", "c", func(string) bool { return false })
	if err != nil {
		t.Fatal(err)
	}
	other, err := chart.For(render.Helm4)
	if err != nil {
		t.Fatal(err)
	}
	template := chart.Scopes()[0].Templates[0]
	first, _ := chart.Parse(template)
	second, _ := other.Parse(other.Scopes()[0].Templates[0])
	if tree := first[template.ID]; tree == nil || tree != second[template.ID] {
		t.Errorf("got the trees %p and %p, want one", tree, second[template.ID])
	}
}
