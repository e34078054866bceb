package rules_test

import (
	"os"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/rules"
)

func queueDefinition(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("../internal/crd/testdata/queue.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func queueWith(spec string) string {
	return "---\n{apiVersion: example.com/v1, kind: Queue, metadata: {name: main}, spec: {note: a, " + spec + "}}\n"
}

func TestCustomResources(t *testing.T) {
	definition := queueDefinition(t)
	operated := func(head, spec string) string { return "{" + head + ", metadata: {name: a}, spec: {" + spec + "}}" }
	const (
		unknown    = "apiVersion: example.com/v1, kind: Any"
		cnpg       = "apiVersion: postgresql.cnpg.io/v1, kind: Cluster"
		prometheus = "apiVersion: monitoring.coreos.com/v1, kind: Prometheus"
		elastic    = "apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch"
	)
	checkVerdicts(t, []verdictCase{
		{"valid", "", definition + queueWith("size: 9"), ""},
		{"CRD after its resource", "", queueWith("spare: 5") + "---\n" + definition, "error crd-violation"},
		{"a wrong type once", "", definition + queueWith("port: [80]"), "error wrong-type"},
		{"and a range beside it", "", definition + queueWith("mode: 1, size: 10"), "error wrong-type, error crd-violation"},
		{"a null in a map", "", definition + queueWith("limits: {a: null}"), "warning null-field"},
		{"a format", "", definition + queueWith("since: today"), "error crd-violation"},
		{"laxer than Kubernetes", "", definition + queueWith("placement: {podAffinity: {REQUIRED: [{}]}}"), "error missing-field"},
		{"version not served", "", definition + strings.Replace(queueWith(""), "/v1", "/v2", 1), "warning unusable-crd"},
		{"broken CEL", "", strings.Replace(definition, "self.spare <", "self.spare < <", 1) + queueWith(""), "warning unusable-crd"},
		{"broken CRD that nothing needs", "", strings.Replace(definition, "type: boolean", "$ref: '#'", 1), ""},
		{"unknown kind", "", operated(unknown, "affinity: zone, tolerations: 3"), ""},
		{"recognised affinity", "", operated(unknown, "affinity: {podAffinity: {PREFERRED: [{weight: 0, podAffinityTerm: {OWN, HOST}}]}}"), "error invalid-weight"},
		{"the operator's own template", "", operated(unknown, "podTemplate: {spec: {nodeSelector: {a: '{{inputs.parameters.a}}', b: $(params.b)}}}"), ""},
		{"Helm's template", "", operated(unknown, "podTemplate: {spec: {nodeSelector: {a: '{{ .Values.a }}'}}}"), "error invalid-label"},
		{"Helm's named template", "", operated(unknown, `podTemplate: {spec: {nodeSelector: {a: '{{ template "a" . }}'}}}`), "error invalid-label"},
		{"erased by an empty copy", "", operated(unknown, "affinity: {podAffinity: {REQUIRED: [{OWN, HOST}]}}, affinity: {}"), "error duplicate-key"},
		{"erased inside", "", operated(unknown, "affinity: {podAffinity: {REQUIRED: [{OWN, HOST}]}, podAffinity: {}}"), "error duplicate-key"},
		{"containers that are no pod's", "", operated(unknown, "logs: {spec: {containers: [a], nodeSelector: {matchLabels: {a: b}}}}"), ""},
		{"a Deployment's path", "", operated(prometheus, "template: {spec: {nodeSelector: {a: b}}}"), "error misplaced-key"},
		{"in a container", "", operated(prometheus, "containers: [{name: a, tolerations: [{operator: Exists}]}]"), "error misplaced-key"},
		{"a component newer than the table", "", operated(prometheus, "agent: {affinity: {podAffinity: {REQUIRED: [{OWN, HOST}]}}}"), ""},
		{"own affinity shape", "", operated(cnpg, "affinity: {topologyKey: a, additionalPodAntiAffinity: {REQUIRED: [{OWN, HOST}]}}"), ""},
		{"Kubernetes' shape in its place", "", operated(cnpg, "affinity: {podAntiAffinity: {REQUIRED: [{OWN, HOST}]}}"), "error unknown-key"},
		{"selector left to the operator", "", operated(prometheus,
			"topologySpreadConstraints: [{maxSkew: 1, HOST, whenUnsatisfiable: DoNotSchedule, additionalLabelSelectors: OnShard}]"), ""},
		{"above the pod template", "", operated(elastic, "nodeSets: [{name: a, nodeSelector: {a: b}}]"), "error misplaced-key"},
	})
}

func TestReadCRDs(t *testing.T) {
	crds, err := rules.ReadCRDs(rules.Source{Name: "kustomization.yaml", Data: []byte("resources: []")},
		rules.Source{Name: "queue.yaml", Data: []byte(queueDefinition(t))})
	if err != nil {
		t.Fatal(err)
	}
	if got := verdict(t, queueWith("size: 10"), rules.Options{CRDs: crds}); got != "error crd-violation" {
		t.Errorf("with the given CRD: got %q", got)
	}
	upgraded := strings.Replace(queueDefinition(t), "maximum: 9", "maximum: 99", 1)
	if got := verdict(t, upgraded+queueWith("size: 10"), rules.Options{CRDs: crds}); got != "" {
		t.Errorf("with a newer one in the stream: got %q", got)
	}
}

func TestReadCRDsNamesABadFile(t *testing.T) {
	for _, text := range []string{"", "kind: ConfigMap", "a: \xff", "kind: CustomResourceDefinition\nspec: [a"} {
		if _, err := rules.ReadCRDs(rules.Source{Name: "bad.yaml", Data: []byte(text)}); err == nil || !strings.Contains(err.Error(), "bad.yaml") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
