package render_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
)

const (
	endless = `{{ range until 9999 }}{{ range until 9999 }}{{ range until 9999 }}{{ end }}{{ end }}{{ end }}`
	// obedient runs the template in its values.
	obedient = `a: {{ tpl .Values.code . }}`
)

func TestMain(m *testing.M) {
	if render.IsWorker(os.Args[1:]) {
		os.Exit(render.Serve(os.Stdin, os.Stdout))
	}
	m.Run()
}

type files map[string]string

func load(t *testing.T, contents files) *render.Chart {
	t.Helper()
	tree := fstest.MapFS{"Chart.yaml": {Data: []byte(`{apiVersion: v2, name: shop, version: 1.0.0}`)}}
	for name, text := range contents {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	chart, err := render.Load(tree, ".", "shop", everyLink)
	if err != nil {
		t.Fatal(err)
	}
	return chart.Named("shop")
}

func smallLimits() render.Limits { return render.Limits{Time: time.Minute, Memory: 128 << 20} }

func newPool(t *testing.T, limits render.Limits) *render.Pool {
	pool := render.NewPool(t.Context(), limits)
	t.Cleanup(pool.Close)
	return pool
}

func install() render.Install { return render.Install{KubeVersion: "1.34"} }

func run(chart *render.Chart, code string) (string, error) {
	out, err := chart.Render(render.Values{"code": code}, install())
	if err != nil {
		return "", err
	}
	return out.Manifests[0].Text, nil
}

func TestRunawaysAreStopped(t *testing.T) {
	const memory, output = "memory limit of 128 MiB", "output limit of 2 MiB"
	chart, pool := load(t, files{"templates/a.yaml": obedient}), newPool(t, smallLimits())
	for name, test := range map[string]struct{ code, limit string }{
		"tpl recursion":       {`{{ tpl .Values.code . }}`, memory},
		"loops with output":   {`{{ $x := repeat 9999 "x" }}{{ range until 9999 }}{{ range until 9999 }}{{ $x }}{{ end }}{{ end }}`, memory},
		"one giant string":    {`{{ repeat 100000000000 "x" }}`, memory},
		"one giant list":      {`{{ until 10000000000 }}`, memory},
		"string doubling":     {`{{ $x := "x" }}{{ range until 99 }}{{ $x = print $x $x }}{{ end }}`, memory},
		"cyclic dict printed": {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ $d }}`, memory},
		"cyclic dict as TOML": {`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ toToml $d }}`, memory},
		"giant output":        {`{{ repeat 3000000 "x" }}`, output},
		"dense output":        {`[{{ repeat 70000 "a," }}]`, "item limit of 65536 lines and list items"},
		"giant error":         {`{{ fail (repeat 2200000 "x") }}`, output},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := run(chart.In(pool), test.code)
			wantLimit(t, err, test.limit)
			if text, err := run(chart.In(pool), "fine"); text != "a: fine\n" {
				t.Errorf("the next render gives %q, %v", text, err)
			}
		})
	}
}

func wantLimit(t *testing.T, err error, limit string) {
	t.Helper()
	want := "rendering chart shop passed the " + limit
	if got, ok := errors.AsType[*render.LimitError](err); !ok || got.Error() != want {
		t.Errorf("got %.300v, want %s", err, want)
	}
}

func TestTimeLimit(t *testing.T) {
	// Each definition tries the next one twice.
	var definitions strings.Builder
	for i := range 60 {
		fmt.Fprintf(&definitions, `"d%d": {"allOf": [{"$ref": "#/$defs/d%d"}, {"$ref": "#/$defs/d%[2]d"}]},`, i, i+1)
	}
	schema := `{"$ref": "#/$defs/d0", "$defs": {` + definitions.String() + `"d60": {}}}`
	const limit = "time limit of 300ms"
	pool := newPool(t, render.Limits{Time: 300 * time.Millisecond, Memory: 2 << 30})

	_, err := load(t, files{"templates/a.yaml": endless}).In(pool).Render(nil, install())
	wantLimit(t, err, limit)
	_, err = load(t, files{"values.schema.json": schema}).In(pool).Render(nil, install())
	wantLimit(t, err, limit)
	_, err = load(t, nil).In(pool).Evaluate([]string{endless}, nil, nil, install())
	wantLimit(t, err, limit)
}

func TestPassedLimitStopsCopiesToo(t *testing.T) {
	chart := load(t, files{"templates/a.yaml": obedient}).In(newPool(t, smallLimits()))
	copied, err := chart.Named("other").WithDefaults()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := run(chart, `{{ fail "no" }}`); err == nil || chart.Err() != nil {
		t.Fatalf("a template that fails gives %v, and stops the chart with %v", err, chart.Err())
	}
	_, first := run(chart, `{{ repeat 3000000 "x" }}`)
	if _, err := run(copied, "fine"); first == nil || !errors.Is(err, first) || !errors.Is(chart.Err(), first) {
		t.Errorf("after %v, a render gives %v and Err gives %v", first, err, chart.Err())
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	pool := render.NewPool(ctx, smallLimits())
	defer pool.Close()
	chart := load(t, files{"templates/a.yaml": obedient})
	time.AfterFunc(200*time.Millisecond, func() { cancel(errors.New("interrupt")) })
	for _, code := range []string{endless, "fine"} {
		if _, err := run(chart.In(pool), code); !errors.Is(err, context.Canceled) {
			t.Errorf("%s gives %v", code, err)
		}
	}
}

func TestPoolRendersAsThisProcess(t *testing.T) {
	chart := load(t, files{
		"Chart.yaml": `{apiVersion: v2, name: shop, version: 1.0.0, keywords: [], dependencies: [
			{name: old, version: 1.0.0, alias: jobs, import-values: [{child: shared, parent: imported}]},
			{name: old, version: 1.0.0, alias: spare, condition: spare.run}]}`,
		"values.yaml":        "{spare: {run: false}, size: 1000000, none: [], nothing: {}}",
		"values.schema.json": `{"properties": {"code": {"maxLength": 20}}}`,
		"empty":              "",
		"crds/a.yaml":        "a: 1",
		"templates/a.yaml":   obedient,
		"templates/b.yaml": `{{ printf "%#v %#v" .Values .Chart.Keywords }} {{ toJson .Files }} {{ toJson .Release }}
---
{metadata: {annotations: {helm.sh/hook: test}}, served: {{ .Capabilities.APIVersions.Has "a/v1" }} }`,
		"charts/old/Chart.yaml":             `{apiVersion: v1, name: old, version: 1.0.0}`,
		"charts/old/requirements.yaml":      `dependencies: [{name: deep, version: 1.0.0, alias: inner}]`,
		"charts/old/values.yaml":            "shared: {size: 3}",
		"charts/old/crds/b.yaml":            "b: 1",
		"charts/old/templates/c.yaml":       `c: {{ toJson .Chart }}`,
		"charts/old/charts/deep/Chart.yaml": `{apiVersion: v2, name: deep, version: 1.0.0}`,
	})
	replaced, err := chart.WithDefaults([]byte("size: 2"))
	if err != nil {
		t.Fatal(err)
	}
	exotic := []any{
		nil, true, false, 0, int64(0), int64(math.MaxInt64), 1e6, math.Copysign(0, -1), math.Inf(1), json.Number("1.0"),
		"", "\xff", []any{}, []any(nil), []any{nil}, render.Values{}, render.Values(nil), render.Values{"\xfe": nil, "": ""},
	}
	type outcome struct {
		Output   *render.Output
		Texts    []string
		Errors   []string
		Failures []*render.TemplateError
	}
	observe := func(chart *render.Chart, code, version string) (o outcome) {
		values := render.Values{"code": code, "exotic": exotic}
		install := render.Install{Name: "web", Namespace: "prod", KubeVersion: version, APIVersions: []string{"a/v1"}}
		var errs [2]error
		o.Output, errs[0] = chart.Render(values, install)
		o.Texts, errs[1] = chart.Evaluate([]string{code, "", "{{ .Chart.Name }}"}, []string{"jobs"}, values, install)
		for _, err := range errs {
			failure, _ := errors.AsType[*render.TemplateError](err)
			o.Errors, o.Failures = append(o.Errors, fmt.Sprint(err)), append(o.Failures, failure)
		}
		return o
	}
	if o := observe(chart, "fine", "1.34"); o.Output == nil || len(o.Output.Manifests) != 4 || len(o.Output.CRDs) != 2 || len(o.Texts) != 3 {
		t.Fatalf("the chart does not render as meant: %+v", o)
	}
	pool := newPool(t, smallLimits())
	pool.Warm()
	var renders sync.WaitGroup
	for _, chart := range []*render.Chart{chart, replaced} {
		renders.Go(func() {
			for _, code := range []string{
				"fine", "longer than the schema allows", `{{ fail "no" }}`, `{{ .Values.a.b }}`, `{{ if }}`,
				// Helm itself stops these two.
				`{{ define "a" }}{{ include "a" . }}{{ end }}{{ include "a" . }}`,
				`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ toYaml $d }}`,
			} {
				for _, version := range []string{"1.34", "wrong"} {
					if diff := cmp.Diff(observe(chart, code, version), observe(chart.In(pool), code, version)); diff != "" {
						t.Errorf("%s (-here +pool):\n%s", code, diff)
					}
				}
			}
		})
	}
	renders.Wait()
}

func TestWorkerTakesMoreChartsThanItKeeps(t *testing.T) {
	pool := newPool(t, smallLimits())
	var charts []*render.Chart
	for i := range 20 {
		charts = append(charts, load(t, files{"templates/a.yaml": fmt.Sprint("a: ", i)}).In(pool))
	}
	for _, i := range []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 0, 19, 4, 5, 16} {
		if text, err := run(charts[i], ""); text != fmt.Sprintf("a: %d\n", i) {
			t.Errorf("chart %d gives %q, %v", i, text, err)
		}
	}
}
