package values_test

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/helm-affinity/helm-affinity/rules"
)

func TestValueOnItsWayIntoSecretIsInNoExcerpt(t *testing.T) {
	for _, function := range []string{"quote", "b64enc"} {
		for kind, excerpts := range map[string]int{"Secret": 0, "ConfigMap": 1} {
			t.Run(function+" in "+kind, func(t *testing.T) {
				template := "apiVersion: v1\nkind: " + kind + "\nmetadata: {name: x}\n" +
					map[string]string{"Secret": "stringData", "ConfigMap": "data"}[kind] + ":\n  a: {{ " + function + " .Values.pin }}\n"
				release, check := unpack(t, []txtar.File{
					{Name: "input.yaml", Data: []byte("pin: 48151623\n")},
					{Name: "chart/templates/t.yaml", Data: []byte(template)},
				})
				result, err := check(release, rules.FixNone)
				if err != nil || len(result.Findings) != 1 || len(result.Findings[0].Excerpt) != excerpts {
					t.Errorf("want one finding with %d lines of excerpt, got %+v, %v", excerpts, result, err)
				}
			})
		}
	}
}
