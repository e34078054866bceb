package pool

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func parsed(t *testing.T, selector, toleration string) (p Pool) {
	t.Helper()
	if selector != "" {
		if err := p.ParseNodeSelector(selector); err != nil {
			t.Fatal(err)
		}
	}
	if toleration != "" {
		if err := p.ParseToleration(toleration); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func TestFlagsAreReadAndWritten(t *testing.T) {
	p := parsed(t, "pool=infra, example.com/role=", "dedicated=infra:NoSchedule,spot,gpu:NoExecute,empty=,spot=yes")
	const flags = "--node-selector example.com/role= --node-selector pool=infra " +
		"--toleration dedicated=infra:NoSchedule --toleration spot --toleration gpu:NoExecute --toleration empty="
	if got := p.Flags(); got != flags {
		t.Errorf("got %s", got)
	}
	if got := p.Tolerations[1]; got != (corev1.Toleration{Key: "spot", Operator: corev1.TolerationOpExists}) {
		t.Errorf("a key alone gives %+v", got)
	}
	all := Pool{Tolerations: []corev1.Toleration{{Operator: corev1.TolerationOpExists}}}
	if all.Flags() != "" || all.String() != "a toleration of every taint" {
		t.Errorf("no key gives %q and %q", all.Flags(), all)
	}
}

func TestMalformedFlagsShowTheForm(t *testing.T) {
	check := func(parse func(*Pool, string) error, example string, causes map[string]string) {
		for text, cause := range causes {
			if err := parse(&Pool{}, text); err == nil || !strings.Contains(err.Error(), cause) || !strings.Contains(err.Error(), example) {
				t.Errorf("%q: got %v, want %q", text, err, cause)
			}
		}
	}
	check((*Pool).ParseNodeSelector, "such as pool=infra", map[string]string{
		"": `has no "="`, "pool: infra": `has no "="`, "pool=a,": `has no "="`, "=infra": "not a label key", "pool!=a": "not a label key",
		"pool==a": "not a label value", "pool=a:NoSchedule": "not a label value", "pool=a,pool=b": "both pool=a and pool=b",
	})
	check((*Pool).ParseToleration, "such as dedicated=infra:NoSchedule", map[string]string{
		"": "key is missing", ":NoSchedule": "key is missing", "a=b:": "effect is missing", "a=b:noschedule": "did you mean NoSchedule?",
		"a b": "not a label key", "a=b=c": "not a label value", "a:b:NoSchedule": "the effect is",
	})
}

func TestGap(t *testing.T) {
	terms := func(terms string) string {
		return "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	pools := func(operator, values string) string {
		return "{matchExpressions: [{key: pool, operator: " + operator + ", values: [" + values + "]}]}"
	}
	const label, taint = "the nodeSelector pool=infra", "a toleration of a=b:NoSchedule"
	for _, c := range []struct{ selector, toleration, spec, lacks, conflict string }{
		{"pool=infra", "a=b:NoSchedule", "{}", label + " and " + taint, ""},
		{"pool=infra,disk=ssd", "", "nodeSelector: {disk: ssd}", label, ""},
		{"pool=infra", "", "nodeSelector: {pool: gpu}", label, "its nodeSelector asks for pool=gpu"},
		{"pool=infra", "", terms(pools("In", "infra")), "", ""},
		{"pool=infra", "", terms(pools("In", "infra") + ", {}"), "", ""},
		{"pool=infra", "", terms(pools("In", "infra, gpu")), label, ""},
		{"pool=infra", "", terms(pools("In", "infra") + "," + pools("In", "gpu")), label, ""},
		{"pool=infra", "", terms(pools("Exists", "")), label, ""},
		{"pool=infra", "", terms("{}"), label, ""},
		{"pool=infra", "", terms(pools("NotIn", "infra") + "," + pools("DoesNotExist", "")), label, "its required node affinity rules out pool=infra"},
		{"pool=infra", "", "nodeName: n1", label, "its nodeName binds it to the node n1"},
		{"pool=infra", "", "{nodeName: n1, nodeSelector: {pool: infra}}", "", ""},
		{"pool=infra", "", "nodeSelector: {kubernetes.io/hostname: n1}", label, "its nodeSelector asks for kubernetes.io/hostname=n1"},
		{"pool=infra", "", terms("{matchFields: [{key: metadata.name, operator: In, values: [n1]}]}"), label, "its required node affinity names the nodes that it runs on"},
		{"", "a=b:NoSchedule", "nodeName: n1", taint, ""},
		{"", "a=b:NoSchedule", "tolerations: [{operator: Exists}]", "", ""},
		{"", "a=b:NoSchedule", "tolerations: [{key: a, value: b}]", "", ""},
		{"", "a=b:NoSchedule", "tolerations: [{key: a, value: c}, {key: a, value: b, effect: NoExecute}]", taint, ""},
		{"", "a:NoSchedule", "tolerations: [{key: a}]", "a toleration of a:NoSchedule", ""},
		{"", "a", "tolerations: [{key: a, operator: Exists, effect: NoSchedule}]", "a toleration of a", ""},
	} {
		var spec corev1.PodSpec
		if err := yaml.UnmarshalStrict([]byte(c.spec), &spec); err != nil {
			t.Fatal(err)
		}
		lacks, conflict := parsed(t, c.selector, c.toleration).Gap(&spec)
		reason := ""
		if conflict != nil {
			reason = conflict.Reason
		}
		if lacks.String() != c.lacks || reason != c.conflict {
			t.Errorf("%s: lacks %q, conflict %q; want %q, %q", c.spec, lacks, reason, c.lacks, c.conflict)
		}
	}
}
