package renderer_test

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"helm.sh/helm/v3/pkg/postrender"

	"github.com/helm-affinity/helm-affinity/renderer"
	"github.com/helm-affinity/helm-affinity/rules"
)

var _ postrender.PostRenderer = renderer.Renderer{}

const pod = `apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: web, image: web}]
`

func ExampleRenderer() {
	fixer := renderer.Renderer{Options: rules.Options{Fix: rules.FixSafe}}
	manifests, err := fixer.Run(bytes.NewBufferString(pod + "  nodeSelector: |\n    pool: batch\n"))
	fmt.Println(manifests, err)
	// Output:
	// apiVersion: v1
	// kind: Pod
	// metadata: {name: web}
	// spec:
	//   containers: [{name: web, image: web}]
	//   # repaired by helm-affinity: stringified
	//   nodeSelector:
	//     pool: batch
	//  <nil>
}

func TestRunGivesEverythingOrNothing(t *testing.T) {
	const refused = ""
	clean := "---\n# Source: a.yaml\n" + strings.ReplaceAll(pod, "\n", "\r\n") + "---\n# nothing\n"
	warned := pod + "  futureField: 1\n"
	tests := []struct {
		name     string
		renderer renderer.Renderer
		in, out  string
	}{
		{"clean", renderer.Renderer{}, clean, clean},
		{"empty", renderer.Renderer{}, "", "---\n"},
		{"warning", renderer.Renderer{}, warned, warned},
		{"warning when strict", renderer.Renderer{Strict: true}, warned, refused},
		{"error", renderer.Renderer{}, clean + "---\n" + pod + "  tolerations: {operator: Exists}\n", refused},
		{"error beside a fix", renderer.Renderer{Options: rules.Options{Fix: rules.FixUnsafe}}, pod + "  tolerations: {}\n  nodeSelector: batch\n", refused},
		{"not YAML", renderer.Renderer{}, clean + "---\na: [\n", refused},
	}
	for _, test := range tests {
		reports := 0
		test.renderer.Report = func(*rules.Result) { reports++ }
		out, err := test.renderer.Run(bytes.NewBufferString(test.in))
		refusal, isRefusal := errors.AsType[*renderer.RefusedError](err)
		switch {
		case reports != 1:
			t.Errorf("%s: %d reports", test.name, reports)
		case test.out == refused && (out != nil || !isRefusal || len(refusal.Findings) != 1):
			t.Errorf("%s: got %q, %v; want a refusal with one finding", test.name, out, err)
		case test.out != refused && (err != nil || out.String() != test.out):
			t.Errorf("%s: got %q, %v", test.name, out, err)
		}
	}
}
