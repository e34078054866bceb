package rules_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/rules"
)

func TestSelectorsWithNoEffect(t *testing.T) {
	avoiding := func(selector string) string { return withAntiAffinity("HOST, labelSelector: {" + selector + "}") }
	const misses, missing = "warning selector-misses-pods", "warning missing-selector"
	checkVerdicts(t, []verdictCase{
		{"spread without", "", withSpread("HOST"), missing},
		{"spread with empty", "", withSpread("HOST, labelSelector: {}"), missing},
		{"empty with label keys", "", withSpread("HOST, labelSelector: {}, matchLabelKeys: [app]"), ""},
		{"empty avoids every pod", "", avoiding(""), ""},
		{"empty preference", "", deploymentWith("affinity: {nodeAffinity: {PREFERRED: [{weight: 1, preference: {}}]}}"), missing},
		{"other key", "", avoiding("matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [web]}]"), misses},
		{"other case", "", avoiding("matchLabels: {app: Web}"), misses},
		{"unset value", "", avoiding("matchLabels: {app: ''}"), misses},
		{"in a spread", "", withSpread("HOST, labelSelector: {matchLabels: {name: web}}"), misses},
		{"unnamed release", "", avoiding("matchLabels: {app: RELEASE-NAME}"), misses},
		{"swapped letters", "", strings.ReplaceAll(avoiding("matchLabels: {app: frontned}"), "web", "frontend"), misses},
		{"lost letter", "", strings.ReplaceAll(avoiding("matchLabels: {app: fronend}"), "web", "frontend"), misses},
		{"other ending", "", strings.ReplaceAll(avoiding("matchLabels: {app: mongos}"), "web", "mongo"), ""},
		{"other shard", "", strings.ReplaceAll(avoiding("matchLabels: {app: db-21-main}"), "web", "db-12-main"), ""},
		{"other workload", "", avoiding("matchLabels: {app: web-cache}"), ""},
		{"sibling component", "", avoiding("matchLabels: {app: web, role: primary}"), ""},
		{"other namespace", "", withAntiAffinity("HOST, namespaces: [shop], labelSelector: {matchLabels: {name: web}}"), ""},
		{"affinity to another", "", deploymentWith("affinity: {podAffinity: {REQUIRED: [{HOST, labelSelector: {matchLabels: {name: web}}}]}}"), ""},
		{"wrong revision label", "", strings.Replace(withSpread("OWN, HOST, matchLabelKeys: [pod-template-hash]"), "Deployment", "StatefulSet", 1),
			"warning ignored-label-keys"},
	})
}

func TestSelectorAgainstThePodsOwnLabels(t *testing.T) {
	pod := func(term string) string {
		return "{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: shop, labels: {app: db, release: canary, backup: 'true'}}, " +
			"spec: {containers: [{name: a, image: a}], affinity: {podAntiAffinity: {REQUIRED: [{HOST, " + term + "}]}}}}"
	}
	checkVerdicts(t, []verdictCase{
		{"own namespace", "", pod("namespaces: [shop], labelSelector: {matchLabels: {name: db}}"), "warning selector-misses-pods"},
		{"old labels beside the new", "", pod("labelSelector: {matchLabels: {name: db}}}, {HOST, labelSelector: {matchLabels: {app: db}}"), ""},
		{"the stable release", "", pod("labelSelector: {matchLabels: {app: db, release: db}}"), ""},
		{"another switch", "", pod("labelSelector: {matchLabels: {app: db, leader: 'true'}}"), ""},
	})
}

func TestNodeLabels(t *testing.T) {
	var cases []verdictCase
	for want, keys := range map[string]string{
		"": "rack zone hostname example.com/zone topology.gke.io/zone topology.kubernetes.io/rack kubernetes.io/role kubernetes.io/az " +
			"topology.ebs.csi.aws.com/zone node-role.kubernetes.io/controlplane node.kubernetes.io/lifecycle topology.k8s.aws/zone-id " +
			"node.kubernetes.io/instance-size node.kubernetes.io/instance-id",
		"warning deprecated-node-label": "beta.kubernetes.io/instance-type failure-domain.beta.kubernetes.io/region",
		"warning unknown-node-label": "kubernetes.io/zone kubernetes.io/hostName kubernetes.io/host kubernetes/hostname kubernetes.io.hostname " +
			"topology.kubernetes.io/zones topology.k8s.io/zone failure-domain.kubernetes.io/zone topolgy.kubernetes.io/region a/b/c " +
			"kubernetes.io/architecture topology.kubernetes.io/availability-zone",
	} {
		for key := range strings.FieldsSeq(keys) {
			cases = append(cases, verdictCase{key, "", withSpread("OWN, topologyKey: " + key), want})
		}
	}
	checkVerdicts(t, append(cases, []verdictCase{
		{"old and new name", "", withNodeTerm("matchExpressions: [{key: node-role.kubernetes.io/master, operator: DoesNotExist}, " +
			"{key: node-role.kubernetes.io/control-plane, operator: DoesNotExist}]"), ""},
		{"architecture", "", deploymentWith("nodeSelector: {kubernetes.io/arch: x86_64}"), "warning unknown-node-label"},
		{"both spellings", "", withNodeTerm("matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64, x86_64]}]"), ""},
		{"container field", "", deploymentWith("nodeSelector: {imagePullPolicy: Always}"), "warning swallowed-field"},
		{"own labels", "", deploymentWith("nodeSelector: {hostname: a, priority: high, diskType: ssd}"), ""},
	}...))
}

func TestTemplateResidue(t *testing.T) {
	var cases []verdictCase
	for want, texts := range map[string][]string{
		"warning template-residue": {
			"<nil>", "http://<no value>:80", "--port=%!d(string=80)", "map[]", "[map[name:a]]", "--labels=map[a:b c:d]",
			"{{ .Release.Name }}-db", "[db]\nhost = <no value>\n", "a: 1\nb: map[c:d]\n",
			`{{ include "shop.name" . }}-db`, "mysql -h <nil> shop",
		},
		"": {
			"{{ $labels.instance }} is down", "a: 1\nb: {{ .Values.global.hub }}\n", "# prints <nil>\nrun\n", "100%!",
			"if [ \"$a\" = \"<no value>\" ]; then\n  exit\nfi\n", "x = map[key]", "var m map[string]int", "roadmap[a:b]",
			`{{ template "slack.title" . }}`, `{{ include "footer.html" }}`, "get | grep -v '<nil>'", "unset -> <nil>",
		},
	} {
		for _, text := range texts {
			cases = append(cases, verdictCase{text, "", "{apiVersion: v1, kind: ConfigMap, data: {name: " + strconv.Quote(text) + "}}", want})
		}
	}
	checkVerdicts(t, append(cases, []verdictCase{
		{"any braces in a label", "", "{apiVersion: v1, kind: ConfigMap, metadata: {labels: {a: '{{ b }}'}}}", "warning template-residue"},
		{"once in a scheduling field", "", deploymentWith("nodeSelector: {pool: <no value>}"), "error invalid-label"},
		{"values for a chart", "", "{apiVersion: example.com/v1, kind: Chart, spec: {values: {a: '{{ .Release.Name }}'}}}", ""},
	}...))
}

func TestResidueInASecretIsNotShown(t *testing.T) {
	secret := "apiVersion: v1\nkind: Secret\nstringData:\n  url: db://root:hunter2@<nil>\n"
	result, err := rules.Check([]rules.Source{{Name: "input.yaml", Data: []byte(secret)}}, rules.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if shown, _ := json.Marshal(result.Findings); len(result.Findings) != 1 || strings.Contains(string(shown), "hunter2") {
		t.Errorf("got %s", shown)
	}
}
