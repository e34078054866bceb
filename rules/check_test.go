package rules

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

const (
	missingDash = "tolerations:\n  key: reserved # é\n  operator: Exists\n"
	withDash    = "tolerations:\n  - key: reserved # é\n    operator: Exists\n"
)

func TestFixKeepsLineEndsAndEncoding(t *testing.T) {
	spellings := map[string]func(string) string{
		"CRLF":          func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":           func(s string) string { return "\ufeff" + s },
		"no final line": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			return s
		},
	}
	for name, spell := range spellings {
		before, after := spell(string(asManifest([]byte(missingDash)))), spell(string(asManifest([]byte(withDash))))
		if diff := cmp.Diff(after, string(fixed(t, []byte(before), Options{Fix: FixSafe}))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestStreamWithCRAloneIsRefused(t *testing.T) {
	input := strings.ReplaceAll("---\n# Source: a.yaml\n"+deploymentHead, "\n", "\r")
	if got := string(summary(mustCheck(t, []byte(input), Options{}))); !strings.Contains(got, "error: not valid YAML: its lines end with CR alone") {
		t.Errorf("got %q", got)
	}
}

func TestPostRenderMarksTheRepairedBlock(t *testing.T) {
	got := fixed(t, asManifest([]byte(missingDash)), Options{Fix: FixSafe, PostRender: true})
	if diff := cmp.Diff(string(asManifest([]byte("# repaired by helm-affinity: wrong-type\n"+withDash))), string(got)); diff != "" {
		t.Error(diff)
	}
}

func TestFaultInATestHookDoesNotStopAnInstall(t *testing.T) {
	for hook, errors := range map[string]int{"test": 0, "test-success": 0, "test, pre-install": 1, "pre-upgrade": 1} {
		pod := fmt.Sprintf("apiVersion: v1\nkind: Pod\nmetadata: {name: a, annotations: {helm.sh/hook: %q}}\nspec: {containers: [], nodeSelector: a}\n", hook)
		if result := mustCheck(t, []byte(pod), Options{PostRender: true}); result.Count(Error) != errors || len(result.Findings) != 1 {
			t.Errorf("%s:\n%s", hook, summary(result))
		}
	}
}

func TestKubeVersionChoosesTheSchema(t *testing.T) {
	input := asManifest([]byte(`affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - {labelSelector: {matchLabels: {app: web}}, topologyKey: zone, matchLabelKeys: [pod-template-hash]}
`))
	for version, errors := range map[string]int{"1.28": 1, "v1.34.3": 0, "": 0} {
		result := mustCheck(t, input, Options{KubeVersion: version, Fix: FixUnsafe})
		if result.Count(Error) != errors || len(result.Changes) > 0 {
			t.Errorf("%q:\n%s", version, summary(result))
		}
	}
	if _, err := Check(nil, Options{KubeVersion: "latest"}); err == nil {
		t.Error("a version that is none was accepted")
	}
}

func TestKeyThatAnotherVersionAllowsIsNeverMoved(t *testing.T) {
	result := mustCheck(t, asManifest([]byte("resources: {limits: {cpu: 1}}\n")), Options{KubeVersion: "1.30", Fix: FixUnsafe})
	if result.Count(Warning) != 1 || len(result.Changes) > 0 {
		t.Errorf("changes: %d, findings:\n%s", len(result.Changes), summary(result))
	}
}

func TestPolicy(t *testing.T) {
	input := append([]byte("# Source: shop/templates/web.yaml\n"), asManifest([]byte(missingDash))...)
	ignored := map[Ignore]bool{
		{Rule: "wrong-type"}:                      true,
		{Rule: "stringified"}:                     false,
		{Object: "Deployment/w*"}:                 true,
		{Object: "Deployment"}:                    true,
		{Object: "Deployment/api"}:                false,
		{Path: "spec.template"}:                   true,
		{Path: "spec.temp"}:                       false,
		{File: "shop/templates"}:                  true,
		{File: "./*.yaml"}:                        true,
		{Rule: "wrong-type", File: "elsewhere/*"}: false,
		{}: false,
	}
	for ignore, want := range ignored {
		result := mustCheck(t, input, Options{Fix: FixSafe, Policy: Policy{Ignore: []Ignore{ignore}}})
		if len(result.Findings) == 0 != want || len(result.Changes) == 0 != want {
			t.Errorf("%+v: %d findings, %d changes", ignore, len(result.Findings), len(result.Changes))
		}
	}
	if result := mustCheck(t, input, Options{Policy: Policy{Severity: map[string]Severity{"wrong-type": Note}}}); result.Count(Note) != 1 {
		t.Errorf("severity not replaced:\n%s", summary(result))
	}
}

func TestSecretValuesAreNeverReported(t *testing.T) {
	const head = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n"
	for _, input := range []string{
		head + "stringData: {password: 271828}\n",
		head + "stringData: 'password: x271828'\n",
		head + "stringData:\npassword: x271828\n",
		head + "data:\n  password: x271828\n   other: b\n",
		head + "data:\n  password: *x271828\n",
		head + "data:\n  password: x271828\n  password: y271828\n",
		`{"apiVersion": "v1", "kind": "List", "items": [{"apiVersion": "v1", "kind": "Secret", "data": {"a": "x271828"}}, {"apiVersion": "v1", "kind": "Pod", "spec": {"tolerations": {}}}]}`,
		`{"apiVersion": "v1", "kind": "Secret", "data": {"a": "x271828"}} {"apiVersion": "v1", "kind": "Pod", "spec": {"tolerations": {}}}`,
	} {
		result := mustCheck(t, []byte(input), Options{Fix: FixUnsafe})
		report, err := json.Marshal(result.Findings)
		if err != nil || len(result.Findings) == 0 || strings.Contains(string(report), "271828") {
			t.Errorf("%s\ngives %s", input, report)
		}
		for _, change := range result.Changes {
			if !change.Sensitive {
				t.Errorf("the change to\n%s\nis not marked", input)
			}
		}
	}
}

func TestCountsAndOrderAreTheSameOnAnyNumberOfCores(t *testing.T) {
	var stream []byte
	for range 200 {
		stream = fmt.Appendf(stream, "%s---\napiVersion: example.com/v1\nkind: Unknown\n---\n", asManifest([]byte(missingDash)))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := mustCheck(t, stream, Options{Fix: FixSafe})
	runtime.GOMAXPROCS(8)
	if diff := cmp.Diff(alone, mustCheck(t, stream, Options{Fix: FixSafe})); diff != "" || alone.Checked != 200 || alone.Skipped != 200 {
		t.Errorf("checked %d, skipped %d\n%s", alone.Checked, alone.Skipped, diff)
	}
}

func TestAnErrorSurvivesAFloodOfWarnings(t *testing.T) {
	const mostFindings = 100
	var text strings.Builder
	for i := range 3 * mostFindings {
		fmt.Fprintf(&text, "futureField%d: {a: 1}\n", i)
	}
	result := mustCheck(t, asManifest([]byte(text.String()+"hostNetwork: sometimes\n")), Options{})
	if result.Count(Error) != 1 || len(result.Findings) > mostFindings+1 {
		t.Errorf("%d errors among %d findings", result.Count(Error), len(result.Findings))
	}
}
