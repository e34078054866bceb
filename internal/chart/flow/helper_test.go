package flow_test

import (
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/yaml"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

var (
	install   = render.Install{KubeVersion: "1.33.0", AssumedVersion: true}
	kindNames = map[flow.Kind]string{flow.Unread: "unread", flow.OnlyTested: "tested", flow.Computed: "computed", flow.PassedWhole: "whole", flow.Named: "named"}
)

// load makes a chart of a txtar archive, whose comment is templates/t.yaml.
func load(tb testing.TB, archive string) *render.Chart {
	parsed := txtar.Parse([]byte(archive))
	fsys := fstest.MapFS{
		"c/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: c, version: 1.0.0}")},
		"c/templates/t.yaml": {Data: parsed.Comment},
	}
	for _, f := range parsed.Files {
		fsys["c/"+f.Name] = &fstest.MapFile{Data: f.Data}
	}
	chart, err := render.Load(fsys, "c", "c", func(string) bool { return false })
	if err != nil {
		tb.Fatal(err)
	}
	return chart
}

func valuesOf(tb testing.TB, text string) (values render.Values) {
	if err := yaml.Unmarshal([]byte(text), &values); err != nil {
		tb.Fatal(err)
	}
	return values
}

func pathOf(tb testing.TB, text string) manifest.Path {
	path, err := manifest.ParsePath(text)
	if err != nil {
		tb.Fatal(err)
	}
	return path
}

func benchmark(b *testing.B, prefix string, chart *render.Chart) {
	b.Run(prefix+"index", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			ix := flow.New(chart, nil)
			for name := range chart.Defaults() {
				ix.Use(manifest.Keys(name))
			}
		}
	})
	b.Run(prefix+"render", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := chart.Render(nil, install); err != nil {
				b.Skip(err)
			}
		}
	})
}
