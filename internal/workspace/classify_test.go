package workspace

import (
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

func TestClassify(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(pod)
	if err != nil {
		t.Fatal(err)
	}
	tests := map[string]struct {
		text         string
		named, found content
	}{
		"an object":               {pod, manifestContent, manifestContent},
		"after another document":  {"# top\na: b\n---\n" + pod, manifestContent, manifestContent},
		"indented and quoted":     {"  \"apiVersion\" : v1\n  'kind': Pod\n", manifestContent, manifestContent},
		"first line too far in":   {"  " + pod, manifestContent, manifestContent},
		"with a byte order mark":  {"\ufeff" + pod, manifestContent, manifestContent},
		"UTF-16":                  {utf16, manifestContent, manifestContent},
		"carriage returns only":   {"apiVersion: v1\rkind: Pod\r", manifestContent, manifestContent},
		"JSON":                    {`{"data": {"a": "}\""}, "kind": "Pod", "apiVersion": "v1"}`, manifestContent, manifestContent},
		"flow with comments":      {"---\n{\n  # note: \"{\n  apiVersion: v1, # }\n  kind: Pod,\n}", manifestContent, manifestContent},
		"braces inside a string":  {pod + "data:\n  a: |\n    {{ .x }}\n  b: {", manifestContent, manifestContent},
		"an object with no kind":  {"apiVersion: v1\nmetadata: {}\n", manifestContent, otherContent},
		"nothing":                 {"# none\n", manifestContent, otherContent},
		"a template":              {"{{- if .x }}\n" + pod, manifestContent, otherContent},
		"values":                  {"affinity: {}\n", valuesContent, valuesContent},
		"values with a kind":      {"kind: DaemonSet\ntolerations: []\n", valuesContent, valuesContent},
		"values with objects":     {"extra:\n- apiVersion: v1\n  kind: Pod\n", valuesContent, otherContent},
		"JSON values with object": {`{"extra": {"apiVersion": "v1", "kind": "Pod"}, "affinity": {}}`, valuesContent, valuesContent},
	}
	for name, test := range tests {
		source := &files.File{Name: "file.yaml", Data: []byte(test.text)}
		if named, found := classifyNamed(source), classifyFound(source); named != test.named || found != test.found {
			t.Errorf("%s: got %d and %d, want %d and %d", name, named, found, test.named, test.found)
		}
	}
}
