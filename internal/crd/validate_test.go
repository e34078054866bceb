package crd

import (
	"strings"
	"testing"
)

func queue(spec string) string {
	return "{apiVersion: example.com/v1, kind: Queue, metadata: {name: main}, spec: {" + spec + "}}"
}

// verdicts gives resources of testdata/queue.yaml, each with the start of its first problem.
func verdicts() map[string]string {
	return map[string]string{
		queue("note: null"): "",
		queue("note: a, mode: null, size: null, port: http, spare: 2"):              "",
		strings.Replace(queue("note: a"), "spec:", "status: {ready: -1}, spec:", 1): "",
		strings.Replace(queue("note: a"), "main", "system-a", 1):                    ": the name is reserved",
		queue(""):                                           "spec.note: required value",
		queue("note: a, size: 10"):                          "spec.size: should be less than or equal to 9",
		queue("note: far too long"):                         "spec.note: may not be more than 8 bytes",
		queue("note: a, spare: 3"):                          "spec.spare: spare must be below size",
		queue("note: a, mode: slow"):                        `spec.mode: supported values: "fast", "safe"`,
		queue("note: a, since: hunter2"):                    "spec.since: must be of type date-time",
		queue("note: a, store: {disk: a, bucket: b}"):       "spec.store: must validate one and only one schema",
		queue("note: a, limits: {a: '1', a.b/c: hunter2}"):  `spec.limits["a.b/c"]: should match '^[0-9]+$'`,
		queue("note: a, limits: {a.b/c: '0'}"):              `spec.limits["a.b/c"]: must not be zero`,
		queue("note: a, listeners: [{name: a}, {name: a}]"): "spec.listeners[1]: duplicate value",
		queue("note: a, listeners: [{name: admin}]"):        "spec.listeners[0]: admin is reserved",
		queue("note: a, listeners: [null]"):                 "spec.listeners[0]: must be of type object",
	}
}

func TestValidate(t *testing.T) {
	s := queueSchema(t, queueCRD(t))
	for resource, want := range verdicts() {
		problems, err := s.Validate(parse(t, resource))
		got := ""
		if len(problems) > 0 {
			got = problems[0].Path.String() + ": " + problems[0].Detail
		}
		if err != nil || !strings.HasPrefix(got, want) || want == "" && got != "" || strings.Contains(got, "hunter2") {
			t.Errorf("%s:\ngot  %q, %v\nwant %q", resource, got, err, want)
		}
	}
}

func TestRuleIsCompiledOnlyForAResourceThatHasItsField(t *testing.T) {
	s := queueSchema(t, strings.Replace(queueCRD(t), "self.name != 'admin'", "self.nonsense(", 1))
	if _, err := s.Validate(parse(t, queue("note: a"))); err != nil {
		t.Errorf("without listeners: %v", err)
	}
	problems, err := s.Validate(parse(t, queue("note: a, listeners: [{name: a}]")))
	if len(problems) > 0 || err == nil || !strings.Contains(err.Error(), "CRD queues.example.com has a CEL rule that does not compile") {
		t.Errorf("with listeners: got %v, %v", problems, err)
	}
}

// BenchmarkFirstResource is all that the first resource of a kind costs: finding, parsing and compiling its CRD.
func BenchmarkFirstResource(b *testing.B) {
	file, resource := decode(b, queueCRD(b)), parse(b, queue("note: a"))
	for b.Loop() {
		s, err := Find("example.com/v1", "Queue", NewSet(file))
		if err != nil {
			b.Fatal(err)
		}
		if problems, err := s.Validate(resource); len(problems) > 0 || err != nil {
			b.Fatal(problems, err)
		}
	}
}
