package render_test

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
)

// Helm edits a chart as it resolves aliases, conditions and imports, which must not leak from one render into another.
func TestRendersShareNothing(t *testing.T) {
	chart, err := render.Load(fstest.MapFS{
		"Chart.yaml": {Data: []byte(`{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [
			{name: queue, version: 1.0.0, alias: jobs, condition: jobs.run, import-values: [{child: shared, parent: imported}]}]}`)},
		"values.yaml":              {Data: []byte("seen: {}\nimported: {}")},
		"templates/a.yaml":         {Data: []byte(`{{ $_ := set .Values.seen .Release.Name 1 }}a: {{ keys .Values.seen }} {{ .Values.imported.size }}`)},
		"charts/queue/Chart.yaml":  {Data: []byte(`{apiVersion: v2, name: queue, version: 1.0.0}`)},
		"charts/queue/values.yaml": {Data: []byte("shared: {size: 3}")},
		"charts/queue/templates/b": {Data: []byte(`b: {{ .Chart.Name }}`)},
	}, ".", "shop", everyLink)
	if err != nil {
		t.Fatal(err)
	}
	var renders sync.WaitGroup
	for i := range 8 {
		renders.Go(func() {
			run := i%2 == 0
			out, err := chart.Render(render.Values{"jobs": render.Values{"run": run}}, render.Install{Name: strconv.Itoa(i), KubeVersion: "1.34"})
			if err != nil {
				t.Error(err)
				return
			}
			var got strings.Builder
			for _, m := range out.Manifests {
				got.WriteString(m.Text)
			}
			want := fmt.Sprintf("a: [%d]\n", i)
			if run {
				want = fmt.Sprintf("b: jobs\na: [%d] 3\n", i)
			}
			if got.String() != want {
				t.Errorf("got %q, want %q", &got, want)
			}
		})
	}
	renders.Wait()
}

func everyLink(string) bool { return true }
