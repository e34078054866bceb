package cluster

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"os"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"sigs.k8s.io/yaml"

	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// sample makes the objects of a cluster from those in testdata, which are as kubectl prints them.
type sample struct{ node, pod string }

func newSample(t testing.TB, asJSON bool) sample {
	read := func(name string) string {
		data, err := os.ReadFile("testdata/" + name + ".yaml")
		if err != nil {
			t.Fatal(err)
		}
		if !asJSON {
			return string(data)
		}
		if data, err = yaml.YAMLToJSON(data); err != nil {
			t.Fatal(err)
		}
		var indented bytes.Buffer
		if err := json.Indent(&indented, data, "        ", "    "); err != nil {
			t.Fatal(err)
		}
		return indented.String()
	}
	return sample{read("node"), read("pod")}
}

// objects gives the nodes, and for each the same number of pods, in applications of ten.
func (s sample) objects(nodes, podsEach int) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := range nodes {
			if !yield(strings.NewReplacer("NODE", fmt.Sprint("node-", i), "ZONE", fmt.Sprint("zone-", i%5)).Replace(s.node)) {
				return
			}
		}
		for i := range nodes * podsEach {
			names := strings.NewReplacer("NODE", fmt.Sprint("node-", i%nodes), "APP", fmt.Sprint("app-", i/10), "SUFFIX", fmt.Sprint("x", i))
			if !yield(names.Replace(s.pod)) {
				return
			}
		}
	}
}

// layout is the text around and between objects, and what starts each of their later lines.
type layout struct {
	asJSON                       bool
	first, between, last, margin string
}

func layouts() map[string]layout {
	return map[string]layout{
		"kubectl YAML":   {false, "apiVersion: v1\nitems:\n- ", "\n- ", "\nkind: List\nmetadata:\n  resourceVersion: \"\"\n", "  "},
		"indented items": {false, "# saved\n---\nkind: List\nitems:\n\n  # first\n  - ", "\n\n  - ", "\n", "    "},
		"YAML stream":    {false, "", "\n---\n", "\n", ""},
		"Lists in a row": {false, "items:\n- ", "\nkind: List\n---\nitems:\n- ", "\nkind: List\n", "  "},
		"kubectl JSON":   {true, "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n", ",\n", "\n    ],\n    \"kind\": \"List\"\n}\n", ""},
		"JSON stream":    {true, "", "\n", "\n", ""},
	}
}

func (l layout) write(t testing.TB, w io.Writer, nodes, podsEach int) {
	lead := l.first
	for object := range newSample(t, l.asJSON).objects(nodes, podsEach) {
		fmt.Fprint(w, lead, strings.ReplaceAll(strings.TrimSpace(object), "\n", "\n"+l.margin))
		lead = l.between
	}
	fmt.Fprint(w, l.last)
}

func (l layout) text(t testing.TB, nodes, podsEach int) string {
	var text strings.Builder
	l.write(t, &text, nodes, podsEach)
	return text.String()
}

// probe shows what a snapshot says of its nodes, of its pods' requests and of their owners.
func probe(t *testing.T, text string) schedule.Placement {
	t.Helper()
	snapshot, err := Read("cluster.yaml", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	spec := &corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{
		Requests: corev1.ResourceList{"cpu": resource.MustParse("1")},
	}}}}
	return schedule.Predict(snapshot.Cluster, []*schedule.Workload{{
		Kind: schedule.Deployment, Namespace: "shop", Name: "app-0",
		Labels:   map[string]string{"app.kubernetes.io/instance": "shop", "app.kubernetes.io/name": "app-1"},
		Replicas: new(1000), Strategy: schedule.Strategy{Recreate: true}, Spec: spec,
	}})[0]
}

func TestEveryLayoutReadsTheSame(t *testing.T) {
	// The larger size is streamed. The probe replaces the ten pods of app-0, and app-1 repels it from ten nodes.
	// Each node has 15,890m of CPU and each pod takes 350m.
	for podsEach, want := range map[int]int{2: 2 * 15, 30: 2 * 5} {
		const nodes = 12
		reference := probe(t, layouts()["kubectl YAML"].text(t, nodes, podsEach))
		if reference.Scheduled != want || reference.OldPods != 10 {
			t.Errorf("scheduled %d with %d old pods, want %d with 10", reference.Scheduled, reference.OldPods, want)
		}
		for name, l := range layouts() {
			text := l.text(t, nodes, podsEach)
			if streamed := len(text) > batchBytes; streamed != (podsEach == 30) {
				t.Fatalf("%s: %d bytes do not take the intended path", name, len(text))
			}
			windows, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			for encoding, text := range map[string]string{"UTF-8": text, "BOM": "\ufeff" + text, "UTF-16 and CRLF": windows} {
				if encoding == "BOM" && podsEach == 30 {
					continue
				}
				if got := probe(t, text); !reflect.DeepEqual(got, reference) {
					t.Errorf("%s, %s, %d pods a node: scheduled %d, want %d", name, encoding, podsEach, got.Scheduled, want)
				}
			}
		}
	}
}

func TestCutAnywhereIsRefused(t *testing.T) {
	for _, name := range []string{"kubectl YAML", "kubectl JSON"} {
		for podsEach, cuts := range map[int]int{1: 60, 150: 6} {
			text := layouts()[name].text(t, 2, podsEach)
			for i := 1; i < cuts; i++ {
				at := len(text) * i / cuts
				_, err := Read("cluster.yaml", strings.NewReader(text[:at]))
				if err == nil || !strings.Contains(err.Error(), "cut off") {
					t.Errorf("%s cut at %d of %d: %v", name, at, len(text), err)
				}
			}
		}
	}
}

func TestErrorInALargeFileNamesItsLine(t *testing.T) {
	text := layouts()["kubectl YAML"].text(t, 2, 200)
	at := strings.LastIndex(text, "    nodeName:")
	_, err := Read("cluster.yaml", strings.NewReader(text[:at]+"\t"+text[at:]))
	if want := fmt.Sprintf("cluster.yaml: line %d: ", strings.Count(text[:at], "\n")+1); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s...", err, want)
	}
}

func TestBadSnapshots(t *testing.T) {
	const node = "kind: Node\nmetadata: {name: a}\n"
	for text, want := range map[string]string{
		"":                             "has no nodes",
		"kind: List\nitems: []\n":      "has no nodes",
		"kind: Deployment\nspec: {}\n": "has no nodes",
		"apiVersion: longhorn.io/v1beta2\n" + node:        "has no nodes",
		"NAME   STATUS\na      Ready\n":                   "line 1: this is not a Kubernetes object",
		"\x1f\x8b\x08\x00":                                "binary data",
		"kind: Node\nmetadata: {}\n":                      "a Node has no name",
		"kind: Node\nmetadata: {name: a, labels: {n: 1}}": "line 1: Node a: metadata.labels cannot hold this number",
		node + "status: {allocatable: {cpu: many}}\n":     "Node a: quantities must match",
		node + "---\nkind: Pod\nmetadata:\n  name: we":    "ends within a line of Pod we",
	} {
		_, err := Read("cluster.yaml", strings.NewReader(text))
		if err == nil || !strings.HasPrefix(err.Error(), "cluster.yaml: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestNodesAloneSayWhatIsAssumed(t *testing.T) {
	snapshot, err := Read("nodes.json", strings.NewReader(`{"kind": "NodeList", "items": [{"metadata": {"name": "a"}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"no pods", "no namespaces", "no capacity"} {
		if !strings.Contains(strings.Join(snapshot.Notes, "\n"), want) {
			t.Errorf("%q do not say %q", snapshot.Notes, want)
		}
	}
}

func TestCRDsArriveWhole(t *testing.T) {
	const crd = "- kind: CustomResourceDefinition\n  spec:\n    volumes:\n      type: array\n"
	for _, podsEach := range []int{0, 150} {
		text := strings.Replace(layouts()["kubectl YAML"].text(t, 2, podsEach), "kind: List", crd+"kind: List", 1)
		snapshot, err := Read("cluster.yaml", strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%s", snapshot.CRDs); got != `[{"kind":"CustomResourceDefinition","spec":{"volumes":{"type":"array"}}}]` {
			t.Errorf("got %s", got)
		}
	}
}

// BenchmarkRead reads clusters of 30 pods a node from a file, and reports the memory that the snapshot keeps.
func BenchmarkRead(b *testing.B) {
	for _, format := range []string{"YAML", "JSON"} {
		for _, nodes := range []int{1250, 2500, 5000} {
			b.Run(fmt.Sprintf("%s/nodes=%d", format, nodes), func(b *testing.B) {
				file, err := os.Create(b.TempDir() + "/snapshot")
				if err != nil {
					b.Fatal(err)
				}
				defer file.Close()
				layouts()["kubectl "+format].write(b, file, nodes, 30)
				size, _ := file.Seek(0, io.SeekCurrent)
				b.SetBytes(size)
				var snapshot *Snapshot
				for b.Loop() {
					if snapshot, err = Read(file.Name(), io.NewSectionReader(file, 0, size)); err != nil {
						b.Fatal(err)
					}
				}
				var memory runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&memory)
				runtime.KeepAlive(snapshot)
				b.ReportMetric(float64(memory.HeapAlloc>>20), "MiB-kept")
			})
		}
	}
}
