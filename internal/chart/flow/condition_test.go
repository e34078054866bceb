package flow_test

import (
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
)

func TestLackingNamesOnlyWhatMustChange(t *testing.T) {
	const values = "{yep: true, nope: false, name: given, mode: single}"
	for test, want := range map[string]string{
		`.Values.yep`:                                     "always",
		`and .Values.yep .Values.nope`:                    "nope is true",
		`not .Values.yep`:                                 "yep is false",
		`not (or .Values.name .Values.nope)`:              "name is not set",
		`not (and .Values.name .Values.yep)`:              "name is not set or yep is false",
		`or .Values.host (eq .Values.mode "cluster")`:     `host is set or mode is "cluster"`,
		`and (or .Values.host .Values.nope) .Values.nope`: "nope is true",
	} {
		given := valuesOf(t, values)
		ix := flow.New(load(t, "{{ if "+test+" }}{{ .Values.a }}{{ end }}"), given)
		if got := ix.Reads(pathOf(t, "a"))[0].Guard().Lacking(ix.Values(given)).String(); got != want {
			t.Errorf("if %s: got %q, want %q", test, got, want)
		}
	}
}
