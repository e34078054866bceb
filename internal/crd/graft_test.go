package crd

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// blocks lists a type's outermost scheduling blocks as "path=role".
func blocks(t *schema.Type, path string) []string {
	switch {
	case t == nil:
		return nil
	case t.Role.IsBlock():
		return []string{strings.TrimPrefix(path, ".") + "=" + t.Role.Key()}
	}
	found := blocks(t.Elem, path+"[]")
	for _, key := range slices.Sorted(maps.Keys(t.Fields)) {
		found = append(found, blocks(t.Fields[key], path+"."+key)...)
	}
	return found
}

func TestRolesComeFromTheShapeInTheCRD(t *testing.T) {
	root := queueSchema(t, queueCRD(t)).root
	want := []string{
		"spec.affinity.additionalPodAntiAffinity=podAntiAffinity",
		"spec.affinity.nodeSelector=nodeSelector",
		"spec.placement=affinity",
	}
	if got := blocks(root, ""); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	spec := root.Fields["spec"]
	if term := spec.Fields["placement"].Fields["podAffinity"].Fields[schema.RequiredKey].Elem; !term.Assumed || len(term.Required) != 1 {
		t.Errorf("a term should need its topologyKey, as an assumption: %+v", term)
	}
	if len(spec.Required) > 0 || spec.Fields["size"].RejectsNull || spec.Fields["note"].RejectsNull || !spec.Fields["mode"].RejectsNull {
		t.Error("a defaulted or nullable field should be optional and take a null, and no other")
	}
}

func TestAffinityIsRecognisedByItsOwnKeys(t *testing.T) {
	rules := "{" + schema.RequiredKey + ": []}"
	for spec, want := range map[string]string{
		"affinity: {podAntiAffinity: %s}":                                                 "spec.affinity=affinity",
		"affinity: 'podAntiAffinity: %s'":                                                 "spec.affinity=affinity",
		"affinity: {affinity: {nodeAffinity: '%s'}}":                                      "spec.affinity=affinity",
		"affinity: [{podAntiAfinity: %s}]":                                                "spec.affinity=affinity",
		"affinity: null, podAntiAffinity: %s":                                             "spec.affinity=affinity",
		"pools: [{size: 1}, {affinity: {podAffinity: %s}}]":                               "spec.pools[].affinity=affinity",
		"affinity: {enabled: true, nodeAffinity: %s}":                                     "spec.affinity.nodeAffinity=nodeAffinity",
		"affinity: {advanced: {podAntiAffinity: %s}}":                                     "spec.affinity.advanced.podAntiAffinity=podAntiAffinity",
		"affinity: {podAntiAffinity: soft, nodeAffinity: %s}":                             "spec.affinity.nodeAffinity=nodeAffinity",
		"affinity: 'podAffinity: %s {{ .Values.more }}'":                                  "spec.affinity=affinity",
		"affinity: {podAffinity: " + schema.RequiredKey + "}, a: '%s'":                    "",
		"affinity: {nodeAffinity: {nodeSelectorTerms: []}}, a: '%s'":                      "spec.affinity=affinity",
		"affinity: {podAffinity: [{podAffinityTerm: {}}]}, a: '%s'":                       "spec.affinity=affinity",
		"nodeAffinity: {nodeSelectorTerms: []}, a: '%s'":                                  "",
		"podAnnotations: {affinity: 'podAffinity: %s'}":                                   "",
		"notes: {example.com/affinity: 'podAffinity: %s'}":                                "",
		"worker: {POD_AFFINITY: 'podAffinity: %s'}":                                       "",
		"config: {affinity: 'podAffinity: %s'}":                                           "",
		"config: {affinity: {podAffinity: %s}}":                                           "spec.config.affinity=affinity",
		"affinity: {nodeAffinity: {" + schema.RequiredKey + ": [small, large]}}, a: '%s'": "",
		"podAntiAffinity: {" + schema.RequiredKey + ": true}, a: '%s'":                    "",
		"affinity: %s": "",
		"pools: [small, {affinity: {podAffinity: %s}}]":              "",
		"pools: [{affinity: zone}, {affinity: {podAffinity: %s}}]":   "",
		"values: {affinity: 'podAntiAffinity: %s'}":                  "",
		"config: 'podAntiAffinity: %s'":                              "",
		"nodeAffinity: {required: {nodeSelectorTerms: []}}, a: '%s'": "",
	} {
		root := parse(t, "{apiVersion: example.com/v1, kind: Any, spec: {"+fmt.Sprintf(spec, rules)+"}}")
		if got := strings.Join(blocks(TypeOf(root, nil), ""), " "); got != want {
			t.Errorf("%s: got %q, want %q", spec, got, want)
		}
	}
}

func TestPolicyPatternIsNotAffinity(t *testing.T) {
	policy := "{apiVersion: kyverno.io/v1, kind: Policy, spec: {affinity: {podAntiAffinity: {" + schema.RequiredKey + ": []}}}}"
	if got := TypeOf(parse(t, policy), nil); got != nil {
		t.Errorf("got blocks %q", blocks(got, ""))
	}
}

func TestGraftLeavesTheSharedSchemaAlone(t *testing.T) {
	s := queueSchema(t, queueCRD(t))
	grafted := TypeOf(parse(t, queue("extra: {podTemplate: {spec: {tolerations: 3}}}")), s)
	if got := blocks(grafted, ""); !slices.Contains(got, "spec.extra.podTemplate.spec.tolerations=tolerations") {
		t.Errorf("got blocks %q", got)
	}
	if extra := s.root.Fields["spec"].Fields["extra"]; len(extra.Fields) > 0 {
		t.Errorf("the CRD's type gained %v", extra.Fields)
	}
}

func TestOperatorTable(t *testing.T) {
	kafka := operatorType("kafka.strimzi.io/v1beta2", "Kafka").Fields["spec"].Fields["kafka"]
	if field, named := kafka.Fields["affinity"]; !named || field != nil {
		t.Error("affinity should be known not to belong at spec.kafka")
	}
	if operatorType("kafka.strimzi.io/v1beta1", "Kafka") != nil {
		t.Error("v1beta1 did read spec.kafka.affinity, and should not be covered")
	}
	for line := range strings.Lines(operatorTable) {
		columns := strings.Fields(line)
		if len(columns) == 0 || columns[0] == "#" {
			continue
		}
		version, _, _ := strings.Cut(columns[1], ",")
		kind, _, _ := strings.Cut(columns[2], ",")
		holder := extend(operatorType(columns[0]+"/"+version, kind), columns[3])
		for _, word := range columns[4:] {
			key := strings.FieldsFunc(word, func(r rune) bool { return r == '=' || r == '+' })[0]
			if key != "pod" && holder.Fields[key] == nil {
				t.Errorf("%s: %s has no type", kind, word)
			}
		}
	}
}

func TestTableFillsWhatTheCRDLeavesUnchecked(t *testing.T) {
	text := strings.NewReplacer("example.com", "kibana.k8s.elastic.co", "Queue", "Kibana", "extra:", "podTemplate:").Replace(queueCRD(t))
	s, err := Find("kibana.k8s.elastic.co/v1", "Kibana", NewSet(decode(t, text)))
	if err != nil {
		t.Fatal(err)
	}
	template := TypeOf(parse(t, "{apiVersion: kibana.k8s.elastic.co/v1, kind: Kibana}"), s).Fields["spec"].Fields["podTemplate"]
	if got := blocks(template, ""); !template.Assumed || !slices.Contains(got, "spec.affinity=affinity") {
		t.Errorf("got blocks %q, assumed %t", got, template.Assumed)
	}
}
