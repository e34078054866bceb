package rules_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/helm-affinity/helm-affinity/rules"
)

func checkOnCluster(t *testing.T, snapshot, manifests string, opts rules.Options) *rules.Result {
	t.Helper()
	if snapshot != "" {
		cluster, err := rules.ReadCluster("cluster.yaml", strings.NewReader(snapshot))
		if err != nil {
			t.Fatal(err)
		}
		cluster.Configure(&opts)
	}
	result, err := rules.Check([]rules.Source{{Name: "input.yaml", Data: []byte(manifests)}}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Each case holds what the scheduler of Kubernetes 1.34.3 did.
func TestSchedulingCases(t *testing.T) {
	names, err := filepath.Glob("testdata/scheduling/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatal("no cases", err)
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			measured, input, snapshot := archive.Files[0].Data, archive.Files[1].Data, archive.Files[2].Data
			var want rules.Workload
			if err := json.Unmarshal(measured, &want); err != nil {
				t.Fatal(err)
			}
			result := checkOnCluster(t, string(snapshot), string(input), rules.Options{Schedule: true})
			got := result.Workloads[0]
			if got.Replicas != want.Replicas || *got.Scheduled != *want.Scheduled || !slices.Equal(got.FeasibleNodes, want.FeasibleNodes) {
				t.Errorf("%d of %d on %v, want %s", *got.Scheduled, got.Replicas, got.FeasibleNodes, measured)
			}
			if errors := result.Count(rules.Error); errors != min(want.Replicas-*want.Scheduled, 1) {
				t.Errorf("%d errors: %+v", errors, result.Findings)
			}
		})
	}
}

const twoNodeCluster = `
kind: Node
metadata: {name: one, labels: {kubernetes.io/hostname: one, zone: a}}
status: {allocatable: {cpu: 2}}
---
kind: Node
metadata: {name: two, labels: {kubernetes.io/hostname: two, zone: b}}
status: {allocatable: {cpu: 2}}
`

// podsOf writes a workload whose pods are labelled app=name. The last three arguments are fields in flow style.
func podsOf(kind, name, metadata, spec, podSpec string) string {
	apiVersion, selector := "apps/v1", "selector: {matchLabels: {app: "+name+"}}"
	if kind == "Job" {
		apiVersion, selector, podSpec = "batch/v1", "backoffLimit: 0", "restartPolicy: Never, "+podSpec
	}
	return fmt.Sprintf(`---
apiVersion: %s
kind: %s
metadata: {name: %s, %s}
spec: {%s, template: {metadata: {labels: {app: %[3]s}}, spec: {
  containers: [{name: main, image: main, resources: {limits: {cpu: 500m}}}], %[7]s}}, %[6]s}
`, apiVersion, kind, name, metadata, selector, spec, podSpec)
}

func requiredPodRule(kind, app string) string {
	return fmt.Sprintf("%s: {requiredDuringSchedulingIgnoredDuringExecution: "+
		"[{labelSelector: {matchLabels: {app: %s}}, topologyKey: kubernetes.io/hostname}]}", kind, app)
}

func TestPlacementFindings(t *testing.T) {
	apart := "affinity: {" + requiredPodRule("podAntiAffinity", "web") + "}"
	conflict := "affinity: {" + requiredPodRule("podAntiAffinity", "web") + ", " + requiredPodRule("podAffinity", "web") + "}"
	nowhere := "nodeSelector: {zone: c}"
	hook := func(event string) string { return "annotations: {helm.sh/hook: " + event + "}" }
	check, schedule := rules.Options{}, rules.Options{Schedule: true}

	for _, tt := range []struct {
		name, cluster, input string
		opts                 rules.Options
		want                 string
	}{
		{"enough nodes may exist", "", podsOf("Deployment", "web", "", "replicas: 3", apart), schedule, ""},
		{"the zero Cluster is none", "", podsOf("Deployment", "web", "", "", nowhere), rules.Options{Cluster: &rules.Cluster{}}, ""},
		{"check warns", twoNodeCluster, podsOf("Deployment", "web", "", "replicas: 3", apart), check, "warning pods-pending"},
		{"schedule fails", twoNodeCluster, podsOf("Deployment", "web", "", "replicas: 3", apart), schedule, "error pods-pending"},
		{"limits stand in for requests", twoNodeCluster, podsOf("Deployment", "web", "", "replicas: 9", ""), schedule, "error pods-pending"},
		{"next rollout", twoNodeCluster, podsOf("Deployment", "web", "", "replicas: 2", apart), schedule, "warning rollout-deadlock"},
		{"its remedy", twoNodeCluster, podsOf("Deployment", "web", "", "replicas: 2, strategy: {rollingUpdate: {maxUnavailable: 50%}}", apart), schedule, ""},
		{"two copies of one workload", twoNodeCluster, strings.Repeat(podsOf("StatefulSet", "web", "", "replicas: 2", apart), 2), schedule, ""},
		{"one fault, one finding", twoNodeCluster, podsOf("Deployment", "web", "", "replicas: 2", conflict), schedule, "error affinity-conflict"},
		{"a conflict that one replica survives", "", podsOf("Deployment", "web", "", "replicas: 1", conflict), check, "warning affinity-conflict"},
		{"a Job's pods take turns", "", podsOf("Job", "web", "", "parallelism: 2", conflict), check, "warning affinity-conflict"},
		{"fewer completions than parallelism", twoNodeCluster, podsOf("Job", "web", "", "parallelism: 5, completions: 2", apart), schedule, ""},
		{"suspended", twoNodeCluster, podsOf("Job", "web", "", "suspend: true", nowhere), schedule, ""},
		{"an install runs no test", twoNodeCluster, podsOf("Job", "web", hook("test"), "", nowhere), schedule, ""},
		{"but its hooks", twoNodeCluster, podsOf("Job", "web", hook("pre-upgrade"), "", nowhere), schedule, "error pods-pending"},
		{"order decides", twoNodeCluster, podsOf("StatefulSet", "db", "", "", "nodeSelector: {zone: a}") +
			podsOf("StatefulSet", "web", "", "", "affinity: {"+requiredPodRule("podAntiAffinity", "db")+"}"), schedule, "warning pods-pending"},
	} {
		var got []string
		for _, f := range checkOnCluster(t, tt.cluster, tt.input, tt.opts).Findings {
			got = append(got, string(f.Severity)+" "+f.Rule)
		}
		if strings.Join(got, ", ") != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

func TestFixThatLeavesPodsPendingIsUnsafe(t *testing.T) {
	// Each rule lacks the "affinity" around it.
	apart, nearCache := requiredPodRule("podAntiAffinity", "web"), requiredPodRule("podAffinity", "cache")
	for _, tt := range []struct {
		name, input string
		want        rules.Safety
	}{
		{"fits", podsOf("StatefulSet", "web", "", "replicas: 2", apart), rules.Safe},
		{"does not fit", podsOf("StatefulSet", "web", "", "replicas: 3", apart), rules.Unsafe},
		{"joins a workload of the release", podsOf("StatefulSet", "web", "", "", nearCache) + podsOf("StatefulSet", "cache", "", "", ""), rules.Safe},
		{"joins nothing", podsOf("StatefulSet", "web", "", "", nearCache), rules.Unsafe},
	} {
		result := checkOnCluster(t, twoNodeCluster, tt.input, rules.Options{Fix: rules.FixSafe})
		i := slices.IndexFunc(result.Findings, func(f rules.Finding) bool { return f.Fix != nil })
		if i < 0 || result.Findings[i].Fix.Safety != tt.want || result.Findings[i].Fixed() != (tt.want == rules.Safe) {
			t.Errorf("%s: want a fix that is %s, got %+v", tt.name, tt.want, result.Findings)
		}
	}
}

func TestSnapshotSuppliesCRDs(t *testing.T) {
	const crd = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}}]
`
	result := checkOnCluster(t, twoNodeCluster+crd, "apiVersion: example.com/v1\nkind: Queue\nmetadata: {name: main}\nsize: [3]\n", rules.Options{})
	if result.Checked != 1 || result.Count(rules.Error) != 1 {
		t.Errorf("got %+v", result)
	}
}

func TestPendingExampleOnACluster(t *testing.T) {
	const snapshot = "kind: Node\nmetadata: {name: one, labels: {kubernetes.io/os: linux}}\n"
	rule := rules.All()[slices.IndexFunc(rules.All(), func(r rules.Rule) bool { return r.ID == "pods-pending" })]
	for example, want := range map[string]int{rule.Faulty: 1, rule.Repaired: 0} {
		input := "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers: [{name: web, image: web}]\n  " +
			strings.ReplaceAll(example, "\n", "\n  ")
		if got := checkOnCluster(t, snapshot, input, rules.Options{}).Findings; len(got) != want {
			t.Errorf("%s: got %+v", example, got)
		}
	}
}

func TestTheReleasesOwnNamespaceIsSelected(t *testing.T) {
	const pods = `
{apiVersion: v1, kind: Pod, metadata: {name: db, namespace: data, labels: {app: db}}, spec: {containers: [{name: a, image: a}]}}
---
{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: a}], affinity: {podAffinity: {
  requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {}, namespaceSelector: {matchLabels: {tier: data}}, topologyKey: zone}]}}}}
---
`
	for rest, want := range map[string]int{
		"{apiVersion: v1, kind: Namespace, metadata: {name: data, labels: {tier: data}}}": 1,
		"{apiVersion: v1, kind: Namespace, metadata: {name: data}}":                       0,
		"{apiVersion: v1, kind: Namespace":                                                0,
	} {
		result := checkOnCluster(t, twoNodeCluster, pods+rest, rules.Options{Schedule: true})
		if got := *result.Workloads[1].Scheduled; got != want {
			t.Errorf("%s: %d placed, want %d", rest, got, want)
		}
	}
}
