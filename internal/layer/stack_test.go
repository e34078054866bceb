package layer

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func open(t *testing.T, sources ...Source) *Stack {
	t.Helper()
	stack, err := Open(sources)
	if err != nil {
		t.Fatal(err)
	}
	return stack
}

func TestReadsAsHelm(t *testing.T) {
	for _, text := range []string{
		"", "# nothing\n", "# old line ends\ra: 1\r", "---\na: 1\n", "%YAML 1.1\n---\na: 1\n", "a: 1\n---\nb: 2\n", `{"a": [1, null, {"b": 1e3}]}`,
		"a: [yes, Off, 010, 0x1F, 1.10, 12345678901234567, 2024-01-02, ~, 1:30]\non: 1\n",
		"base: &b {x: 1, z: 2}\nuse: {<<: *b, z: 3}\nlist: [*b]\n",
		"a: {x: 1}\na: {z: 2}\n", "a: |+\n  text\n\nb: >\n  folded\n  line\n",
	} {
		want, err := chartutil.ReadValues([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(render.Values(want), open(t, File("values.yaml", []byte(text))).Values); diff != "" {
			t.Errorf("%q (-helm +ours):\n%s", text, diff)
		}
	}
}

func TestReadsAsEachHelm(t *testing.T) {
	for _, text := range []string{
		"", "a: 1\n---\n", "# head\n---\na: 1\n", "---\n# head\n---\na: 1\n", "---\n---\na: 1\n---\nb: 2", "null\n---\na: 1\n",
		"a: {x: 1, z: [1]}\nb: {x: 1}\n--- # next\na: {z: [2], w: null}\nb: null\n---\n# none\n---\nb: {z: 2}\n",
		"a: |\n  ---\n  text\n---\r\nb: 2\r\n",
	} {
		three, err := chartutil.ReadValues([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		four, err := loader.LoadValues(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		embedded := File("app.yaml", fmt.Appendf(nil, "values: %q", text))
		embedded.Form, embedded.Path = Embedded, manifest.Keys("values")
		for helm, want := range map[render.Helm]render.Values{render.Helm3: three, render.Helm4: four} {
			for _, source := range []Source{File("values.yaml", []byte(text)), embedded, {Form: Embedded, Text: []byte(text)}} {
				if diff := cmp.Diff(want, open(t, ReadBy(helm, []Source{source})...).Values); diff != "" {
					t.Errorf("%q in %q (-Helm %d +ours):\n%s", text, source.name(), helm, diff)
				}
			}
		}
	}
}

func TestOrigin(t *testing.T) {
	stack := open(t,
		File("base", []byte("kept: 1\nmap:\n  low: 1\n  both: 1\nlist: [a, b]\nreset: {a: 1}\n")),
		File("site", []byte("map:\n  both: 2\nreset: text\n")),
		Source{Form: Set, Name: "--set", Text: []byte("list[1]=c,map.set=true")},
	)
	got, _ := json.Marshal(stack.Values)
	if want := `{"kept":1,"list":["a","c"],"map":{"both":2,"low":1,"set":true},"reset":"text"}`; string(got) != want {
		t.Errorf("values are %s, want %s", got, want)
	}
	for text, want := range map[string]string{
		"kept": "base:1", "map": "site:1", "map.low": "base:3", "map.both": "site:2", "map.set": "--set", "map.absent": "site:1",
		"list": "base:5", "list[0]": "base:5", "list[1]": "--set", "reset.a": "site:3",
	} {
		keys, index, indexed := strings.Cut(text, "[")
		path := manifest.Keys(strings.Split(keys, ".")...)
		if indexed {
			path = path.Index(int(index[0] - '0'))
		}
		if part, ok := stack.Origin(path); !ok || part.Place().Location() != want {
			t.Errorf("%s comes from %v, want %s", text, part.Place(), want)
		}
	}
}

func TestEditsKeepEncoding(t *testing.T) {
	const before, after = "# é\nteam: {{ .Release.Name }}\nspot: yes # cheap\n", "# é\nteam: \"{{ .Release.Name }}\"\nweb:\n  spot: yes # cheap\n"
	for name, encode := range map[string]func(string) string{
		"CRLF": func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"BOM":  func(text string) string { return "\xef\xbb\xbf" + text },
		"UTF-16": func(text string) string {
			encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return encoded
		},
	} {
		stack := open(t, File("values.yaml", []byte(encode(before))))
		if got := stack.Unquoted; len(got) != 1 || got[0].Location() != "values.yaml:2" {
			t.Errorf("%s: unquoted are %v", name, got)
		}
		part, _ := stack.Origin(manifest.Keys("spot"))
		moved, err := stack.Move(part, manifest.Keys("web", "spot"))
		if err != nil {
			t.Fatal(err)
		}
		change := moved.Changes()[0]
		if got, err := change.File.Apply(change.Edits); err != nil || string(got) != encode(after) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
