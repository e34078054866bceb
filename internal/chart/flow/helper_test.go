package flow_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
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

// pathOf reads a path such as a.b[0].c.
func pathOf(tb testing.TB, text string) (path manifest.Path) {
	for step := range strings.SplitSeq(text, ".") {
		key, index, hasIndex := strings.Cut(strings.TrimSuffix(step, "]"), "[")
		if path = path.Key(key); hasIndex {
			n, err := strconv.Atoi(index)
			if err != nil {
				tb.Fatal(err)
			}
			path = path.Index(n)
		}
	}
	return path
}

func isAny(flow.Read) bool { return true }

func benchmark(b *testing.B, prefix string, chart *render.Chart) {
	b.Run(prefix+"index", func(b *testing.B) {
		b.ReportAllocs()
		out, err := chart.Render(nil, install)
		if err != nil {
			b.Skip(err)
		}
		for b.Loop() {
			ix := flow.New(chart, nil)
			for _, scope := range chart.Scopes() {
				if !slices.ContainsFunc(out.Off, func(off []string) bool { return manifest.Keys(scope.Keys...).HasPrefix(manifest.Keys(off...)) }) {
					ix.Use(manifest.Keys(scope.Keys...))
				}
			}
		}
	})
	b.Run(prefix+"ten keys", func(b *testing.B) {
		b.ReportAllocs()
		known := flow.New(chart, nil)
		keys := slices.DeleteFunc(leaves(nil, chart.Defaults()), func(l leaf) bool { return !known.HasRead(l.path, isAny) })
		rand.New(rand.NewPCG(1, 1)).Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
		for b.Loop() {
			ix := flow.New(chart, nil)
			for _, l := range keys[:min(len(keys), 10)] {
				ix.HasRead(l.path, isAny)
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
