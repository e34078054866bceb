package rules

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// strain is an input that grows in one way.
type strain struct {
	name  string
	input func(n int) []byte
}

func repeated(n int, format string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return text.String()
}

func strains() []strain {
	inPod := func(head, each string) func(int) []byte {
		return func(n int) []byte { return asManifest([]byte(head + repeated(n, each))) }
	}
	const terms = "affinity:\n  podAntiAffinity:\n    preferredDuringSchedulingIgnoredDuringExecution:\n"
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: p#}, spec: {containers: [{name: a}], tolerations: {operator: Exists}}}"
	return []strain{
		{"wide mapping", inPod("nodeSelector:\n", "  k#: v\n")},
		{"wide mapping of numbers", inPod("nodeSelector:\n", "  k#: #\n")},
		{"wide string", inPod("nodeSelector: |\n", "  k#: v\n")},
		{"unknown keys", inPod("nodeSelector:\n", "k#: v\n")},
		{"repeated key", inPod("", "nodeSelector: {k#: v}\n")},
		{"long list", inPod("tolerations:\n", "- {key: k#, operator: Exists}\n")},
		{"long list of wrong values", inPod("tolerations:\n", "- {key: k#, operator: Equal, value: '!'}\n")},
		{"long list of faults", inPod(terms, "    - {weight: 1, topologyKey: k#, labelSelector: {}}\n")},
		{"long list that breaks its CRD", func(n int) []byte {
			return []byte(queueCRD + "spec:\n  names:\n" + repeated(n, "  - k#\n"))
		}},
		{"faulty documents", func(n int) []byte { return []byte(repeated(n/10, "---\n"+pod+"\n")) }},
		{"faulty List", func(n int) []byte {
			return []byte("apiVersion: v1\nkind: List\nitems:\n" + repeated(n/10, "- "+pod+"\n"))
		}},
		{"faulty List on one line", func(n int) []byte {
			return []byte("{apiVersion: v1, kind: List, items: [" + repeated(n/10, pod+", ") + "]}")
		}},
		{"late syntax error", func(n int) []byte { return append(inPod("nodeSelector:\n", "  k#: v\n")(n), " - x\n"...) }},
	}
}

func allocatedBy(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

// TestWorkIsLinear counts bytes allocated, which unlike time does not depend on the machine.
func TestWorkIsLinear(t *testing.T) {
	for _, s := range strains() {
		cost := func(n int) uint64 { return allocatedBy(func() { mustCheck(t, s.input(n), Options{Fix: FixUnsafe}) }) }
		if small, large := cost(500), cost(5000); large > 16*small {
			t.Errorf("%s: ten times the input allocates %d times as much", s.name, large/small)
		}
	}
}

// BenchmarkFolder checks the folder named by MANIFESTS. Use it with -cpuprofile.
func BenchmarkFolder(b *testing.B) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("MANIFESTS"), "*.yaml"))
	if len(paths) == 0 {
		b.Skip("set MANIFESTS to a folder of .yaml files")
	}
	sources := make([]Source, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		sources[i] = Source{Name: path, Data: data}
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Check(sources, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkScale(b *testing.B) {
	for _, s := range strains() {
		for _, n := range []int{10_000, 100_000} {
			b.Run(fmt.Sprintf("%s/%d", s.name, n), func(b *testing.B) {
				input := s.input(n)
				b.SetBytes(int64(len(input)))
				b.ReportAllocs()
				for b.Loop() {
					mustCheck(b, input, Options{Fix: FixUnsafe})
				}
			})
		}
	}
}

const queueCRD = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, properties: {names: {type: array, items: {type: string, pattern: ^a}}}}
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: main}
`
