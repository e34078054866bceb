package rendered_test

import (
	"testing"
	"testing/fstest"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/layer"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestFurtherRendersShareOnlyWhatIsEqual(t *testing.T) {
	const configMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
	chart := must(render.Load(fstest.MapFS{
		"c/Chart.yaml":       {Data: []byte("{apiVersion: v2, name: c, version: 1.0.0}")},
		"c/templates/a.yaml": {Data: []byte(configMap)},
		"c/templates/b.yaml": {Data: []byte(configMap + "{{ .Values.key }}: {a: x{{ randAlpha 20 }}}")},
	}, "c", "c", func(string) bool { return false }))
	r := must(rendered.NewRenderer(rendered.Release{Chart: chart}, check.Options{}))
	checked := func(values string) *rendered.Result {
		return must(r.Check(must(r.Open(layer.File("v.yaml", []byte(values))))))
	}
	sound, faulty := checked("key: data"), checked("key: dtaa")

	if sound.Documents[0].Root() != faulty.Documents[0].Root() {
		t.Error("the unchanged document was parsed again")
	}
	if len(faulty.Faults) != len(sound.Faults)+1 {
		t.Errorf("the changed document has %d faults, and had %d", len(faulty.Faults), len(sound.Faults))
	}
	if checked("{key: data}").Output != sound.Output {
		t.Error("equal values were rendered again")
	}
	again := must(sound.Repeat(0))
	if string(again.Documents[1].Text) == string(sound.Documents[1].Text) {
		t.Error("the repeat is no new render")
	}
	if must(sound.Repeat(0)) != again || must(sound.Repeat(1)) == again {
		t.Error("each repeat must be made once")
	}
}
