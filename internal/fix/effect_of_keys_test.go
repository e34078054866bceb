package fix

import (
	"slices"
	"testing"
	"testing/fstest"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func TestWithEffectSeesKeysAmongRandomOutput(t *testing.T) {
	chart, err := render.Load(fstest.MapFS{
		"c/Chart.yaml":  {Data: []byte("{apiVersion: v2, name: c, version: 1.0.0}")},
		"c/values.yaml": {Data: []byte("own: 1")},
		"c/templates/c.yaml": {Data: []byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {random: r{{ randAlpha 20 }}, " +
			"a: a{{ .Values.read }}, b: b{{ .Values.own }}, c: c{{ (first .Values.items).read }}}}")},
	}, "c", "c", func(string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	renderer, err := rendered.NewRenderer(rendered.Release{Chart: chart}, check.Options{})
	if err != nil {
		t.Fatal(err)
	}
	stack, err := renderer.Open(layer.File("values.yaml", []byte("{dead: 1, read: 1, items: [{dead: 1, read: 1}]}")))
	if err != nil {
		t.Fatal(err)
	}
	v, err := renderer.Check(stack)
	if err != nil {
		t.Fatal(err)
	}
	item := manifest.Keys("items").Index(0)
	keys := []manifest.Path{manifest.Keys("dead"), manifest.Keys("read"), manifest.Keys("own"), item.Key("dead"), item.Key("read")}
	if got := manifest.Strings(WithEffect(v, keys)); !slices.Equal(got, []string{"read", "own", "items[0].read"}) {
		t.Errorf("got %q", got)
	}
}
