package check

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/json"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
)

// workload gives the pod's scheduling rules, and how its controller runs it.
// The Kind is empty for an object whose controller is unknown.
func (p *pod) workload() *schedule.Workload {
	o := p.object
	w := &schedule.Workload{Namespace: o.id.Namespace, Name: o.id.Name, Spec: &p.spec}
	if !o.builtin || !p.whole || o.id.Kind == "PodTemplate" {
		return w
	}
	w.Kind, w.Labels = schedule.Kind(o.id.Kind), p.labels
	_, spec := manifest.At(o.root, p.path.Parent().Parent())
	w.Replicas = count(manifest.Get(spec, "replicas"))
	switch w.Kind {
	case schedule.Deployment:
		w.Strategy = strategy(manifest.Get(spec, "strategy"))
	case schedule.StatefulSet:
		w.Ordered = manifest.Text(manifest.Get(spec, "podManagementPolicy")) != "Parallel"
		w.FirstOrdinal = *cmp.Or(count(manifest.Get(spec, "ordinals", "start")), new(0))
	case schedule.Job, schedule.CronJob:
		parallelism := *cmp.Or(count(manifest.Get(spec, "parallelism")), new(1))
		w.Replicas = new(min(parallelism, *cmp.Or(count(manifest.Get(spec, "completions")), &parallelism)))
		w.Indexed = manifest.Text(manifest.Get(spec, "completionMode")) == "Indexed"
		if manifest.Value(manifest.Get(o.root, "spec", "suspend")) == true {
			w.Replicas = new(0)
		}
	case schedule.Pod, schedule.DaemonSet:
		w.Replicas = nil
	}
	return w
}

func count(n *manifest.Node) *int {
	if value, ok := manifest.Integer(n); ok {
		return new(int(value))
	}
	return nil
}

func strategy(n *manifest.Node) schedule.Strategy {
	amount := func(key string) *intstr.IntOrString {
		if value := manifest.Get(n, "rollingUpdate", key); !manifest.IsEmpty(value) {
			return new(intstr.Parse(manifest.Text(value)))
		}
		return nil
	}
	return schedule.Strategy{
		Recreate: manifest.Text(manifest.Get(n, "type")) == "Recreate",
		MaxSurge: amount("maxSurge"), MaxUnavailable: amount("maxUnavailable"),
	}
}

// toPlace is workload with all that a placement reads, and its own copy of the spec.
// It also reports whether an install or an upgrade is known to run the pods.
func (p *pod) toPlace() (w *schedule.Workload, runs bool) {
	w = p.workload()
	w.Namespace = cmp.Or(w.Namespace, p.object.Namespace, "default")
	w.Name = cmp.Or(w.Name, manifest.Text(manifest.Get(p.object.root, "metadata", "generateName")))
	w.Spec = p.spec.DeepCopy()
	if w.Kind == "" {
		return w, false
	}
	for _, e := range manifest.Entries(p.node) {
		switch e.Name {
		case "containers", "initContainers", "resources", "overhead", "hostNetwork",
			"priorityClassName", "runtimeClassName", "schedulerName", "resourceClaims":
			// What does not decode is another rule's finding, and is left out here.
			_ = json.UnmarshalCaseSensitivePreserveInts(manifest.JSON(manifest.NewMapping(e)), w.Spec)
		}
	}
	w.Phase, runs = phaseOf(p.object.annotation("helm.sh/hook"))
	if w.Kind == schedule.CronJob {
		w.Phase = schedule.After
	}
	return w, runs
}

func phaseOf(hook string) (phase schedule.Phase, runs bool) {
	switch {
	case strings.Contains(hook, "post-install") || strings.Contains(hook, "post-upgrade"):
		return schedule.After, true
	case strings.Contains(hook, "pre-install") || strings.Contains(hook, "pre-upgrade"):
		return schedule.Before, true
	default:
		return schedule.Main, hook == ""
	}
}

// namespaces gives the labels of the Namespaces that stand in the files of the release's pods. Helm creates them first.
func (r *release) namespaces() map[string]labels.Set {
	found, seen := map[string]labels.Set{}, map[*source]bool{}
	for _, p := range r.pods {
		file := p.object.document.source
		if seen[file] {
			continue
		}
		seen[file] = true
		for d := range file.all {
			if name, set := readNamespace(d); name != "" {
				found[name] = set
			}
		}
	}
	return found
}

func readNamespace(d *manifest.Document) (name string, set labels.Set) {
	if !d.MayContain("Namespace") || isDefinition(d) {
		return "", nil
	}
	root, _ := d.Parse() // Bad YAML is another rule's finding.
	id := finding.ObjectOf(root)
	if id.APIVersion != "v1" || id.Kind != "Namespace" {
		return "", nil
	}
	set = labels.Set{}
	for _, label := range manifest.Entries(manifest.Get(root, "metadata", "labels")) {
		set[label.Name] = manifest.Text(label.Value)
	}
	return id.Name, set
}
