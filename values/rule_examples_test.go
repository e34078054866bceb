package values_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/helm-affinity/helm-affinity/rules"
	"github.com/helm-affinity/helm-affinity/values"
)

// exampleChart is the chart that a rule's example speaks of.
type exampleChart struct{ defaults, template string }

func exampleCharts() map[string]exampleChart {
	selecting := func(name, value string) string {
		return "\n---\n{{ include \"deployment\" \"" + name + "\" }}\n      nodeSelector: {{ " + value + " }}\n"
	}
	const (
		web  = "{{ include \"deployment\" \"web\" }}\n"
		hard = "{requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone, labelSelector: {matchLabels: {app: web}}}]}"
	)
	plain := exampleChart{"nodeSelector: {}", selecting("web", "toJson .Values.nodeSelector")}
	controller := exampleChart{"controller: {nodeSelector: {}}", selecting("web", "toJson .Values.controller.nodeSelector")}
	return map[string]exampleChart{
		"invalid-values":    plain,
		"unquoted-template": {plain.defaults, selecting("web", "tpl (toJson .Values.nodeSelector) .")},
		"render-failure":    {`tolerations: ""`, web + "      tolerations: {{ tpl .Values.tolerations . | nindent 8 }}"},
		"needs-helm-4":      {`tolerations: ""`, web + "      tolerations: {{ tpl .Values.tolerations . | nindent 8 }}"},
		"unread-value":      controller,
		"unused-value":      {"persistence: {size: 1Gi}", selecting("web", "toJson (dict \"disk\" .Values.persistence.size)")},
		"overwritten-value": {controller.defaults, controller.template + "      priority: {{ .Values.controller.replicas | default 1 }}\n"},
		"misdirected-value": {
			"{api: {nodeSelector: {}}, worker: {nodeSelector: {}}}",
			selecting("api", "toJson .Values.worker.nodeSelector") + selecting("worker", "toJson .Values.api.nodeSelector"),
		},
		"unknown-preset": {
			"podAntiAffinityPreset: soft",
			web + "{{- if eq .Values.podAntiAffinityPreset \"hard\" }}\n      affinity: {podAntiAffinity: " + hard + "}\n{{- end }}",
		},
		"left-behind": {
			"{global: {tolerations: []}, worker: {tolerations: []}}",
			web + "      tolerations: {{ toJson .Values.global.tolerations }}\n---\n{{ include \"deployment\" \"worker\" }}\n      tolerations: {{ toJson .Values.worker.tolerations }}",
		},
		"kept-default":  {"affinity: {podAntiAffinity: " + hard + "}", web + "      affinity: {{ toJson .Values.affinity }}"},
		"retyped-value": {plain.defaults, web + "      nodeSelector: {driver: {{ quote .Values.nodeSelector.driver }}}"},
	}
}

func (c exampleChart) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "templates"), 0o750); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: example, version: 0.1.0}", "values.yaml": c.defaults,
		"templates/_helpers.tpl": deployment, "templates/pods.yaml": c.template,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestRuleExamples(t *testing.T) {
	for id, chart := range exampleCharts() {
		t.Run(id, func(t *testing.T) {
			rule, dir := rules.All()[slices.IndexFunc(rules.All(), func(r rules.Rule) bool { return r.ID == id })], chart.write(t)
			check := func(example string) []rules.Finding {
				files := []rules.Source{{Name: "input.yaml", Data: []byte(example)}}
				result, err := values.Check(values.Release{Chart: dir, Name: "shop", Files: files}, rules.Options{})
				if err != nil {
					t.Fatal(err)
				}
				return result.Findings
			}
			if got := check(rule.Faulty); !slices.ContainsFunc(got, func(f rules.Finding) bool { return f.Rule == id }) {
				t.Errorf("the faulty example gives %+v", got)
			}
			if got := check(rule.Repaired); len(got) > 0 {
				t.Errorf("the repaired example gives %+v", got)
			}
		})
	}
}
