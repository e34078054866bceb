package rules

import (
	"strings"
	"testing"
)

// TestCheckPromisesWhatFixDoes takes documents past the limits on tries and findings.
func TestCheckPromisesWhatFixDoes(t *testing.T) {
	const list = "apiVersion: v1\nkind: List\nitems:\n"
	pod := func(spec string) string {
		return `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p#"}, "spec": {"containers": [{"name": "a"}], ` + spec + "}}"
	}
	faulty := pod(`"tolerations": {"operator": "Exists"}`)
	commented := strings.Replace(pod(`"nodeSelector": "a: b # why"`), "p#", "odd", 1)
	terms := func(n int) string {
		return string(asManifest([]byte("affinity:\n  podAntiAffinity:\n    preferredDuringSchedulingIgnoredDuringExecution:\n" +
			repeated(n, "    - {weight: '1', podAffinityTerm: {topologyKey: k#, labelSelector: {}}}\n"))))
	}
	components := func(n int) string {
		return "apiVersion: example.com/v1\nkind: App\nmetadata: {name: a}\nspec:\n" +
			repeated(n, "  c#: {affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {topologyKey: k, labelSelector: {}}}}}\n")
	}
	for _, test := range []struct {
		name, input string
		want        int
	}{
		{"many objects", list + repeated(40, "- "+faulty+"\n"), 40},
		{"a late one that cannot be written", `{"apiVersion": "v1", "kind": "List", "items": [` + repeated(30, faulty+",\n") + commented + "]}", 30},
		{"many aliases", list + "- " + pod("nodeSelector: &a 'a: b'") + "\n" + repeated(30, "- "+pod("nodeSelector: *a")+"\n"), 31},
		{"a late alias that is right", list + "- " + pod("nodeSelector: &a 'a: b'") + "\n" + repeated(30, "- "+pod("nodeSelector: *a")+"\n- "+faulty+"\n") +
			"- {apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {k: *a}}\n", 30},
		{"one that frees another", pod(`"tolerations": {"key": "k"}, "operator": "Exists", "Affinity": {"podAffinity": ` +
			`{"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "k", "labelSelector": {"matchExpressions": [{"key": "k", "operator": "Exists"}]}}]}}`), 2},
		{"many faults in a block", terms(150), 100},
		{"too many faults", terms(201), 0},
		{"many blocks", components(101), 101},
	} {
		t.Run(test.name, func(t *testing.T) {
			input := []byte(test.input)
			promised, made := countFixes(mustCheck(t, input, Options{})), countFixes(mustCheck(t, input, Options{Fix: FixSafe}))
			left := countFixes(mustCheck(t, fixed(t, input, Options{Fix: FixSafe}), Options{}))
			if promised != test.want || made != test.want || left > 0 {
				t.Errorf("%d fixable, %d fixed and %d left for a second run; want %d fixed", promised, made, left, test.want)
			}
		})
	}
}
