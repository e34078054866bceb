package flow_test

import (
	"slices"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
)

func TestFillingsGoByTheOpenKey(t *testing.T) {
	const helpers = `
-- templates/_h.tpl --
{{ define "print" }}{{ toYaml . }}{{ end }}
{{ define "own" }}other: {{ toYaml . }}{{ end }}`
	for template, want := range map[string][]string{
		"field: {{ toYaml .Values.a }}{{ toYaml .Values.b }}":                             {"a", "b"},
		"{{ with .Values.a }}\nfield:\n{{ range . }}\n- {{ toYaml . }}{{ end }}{{ end }}": {"a"},
		"field:\n  os: linux\n  {{ toYaml .Values.a }}":                                   {"a"},
		"field:\n  os: {{ .Values.a }}":                                                   nil,
		"field: {}\nnext: 1\n{{ toYaml .Values.a }}":                                      nil,
		"{{ if .Values.a }}field: {{ toYaml .Values.a }}{{ end }}{{ toYaml .Values.b }}":  {"a"},
		"{{ if .Values.a }}field: {}{{ else }}other: {{ toYaml .Values.b }}{{ end }}":     nil,
		`field: {{ include "print" .Values.a }}{{ include "own" .Values.b }}`:             {"a"},
	} {
		var got []string
		for _, f := range flow.New(load(t, template+helpers), nil).Fillings(func(field string) bool { return field == "field" }) {
			got = append(got, f.Path.String())
		}
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q fills the field with %q, want %q", template, got, want)
		}
	}
}
