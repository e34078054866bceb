package server

import (
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/check/residue"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

const exampleContainer = `initContainers:
  - name: setup
    image: web
`

func invalidQuantityRule() pass.Rule {
	return pass.OnObject(checkQuantities, finding.Rule{
		ID:       "invalid-quantity",
		Severity: finding.Error,
		Summary:  "An amount of memory, storage or CPU has a form that Kubernetes does not know",
		Explanation: "A quantity is a number and at most one of the units m, k, M, G, T, Ki, Mi, Gi and Ti, with no space and no B. " +
			"Text that does not start like a number is a warning, and a placeholder such as `${MEMORY}` or `__MEMORY__` is passed over.",
		Faulty:   exampleContainer + "    resources: {limits: {memory: 1GB}}\n",
		Repaired: exampleContainer + "    resources: {limits: {memory: 1Gi}}\n",
	})
}

func checkQuantities(o *pass.Object) {
	for _, at := range o.BadQuantities {
		_, value := manifest.At(o.Root, at)
		text := manifest.Text(value)
		if !o.Builtin || residue.IsPlaceholder(text) {
			continue
		}
		f := finding.Finding{
			Message: fmt.Sprintf("%s is %q, which is no quantity", pass.NameOf(at), finding.Clip(text)),
			Effect:  o.Rejection(false),
			Advice:  quantityAdvice(text),
		}
		if amount := strings.TrimSpace(text); amount != "" && !strings.ContainsAny(amount[:1], "0123456789+-.") {
			f.Severity, f.Effect = finding.Warning, "Unless another tool replaces the text first, the API server rejects it."
		}
		o.Report(at, f)
	}
}

var amountOfBytes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^([0-9.]+) *([kmgt])i?b?$`) })

func quantityAdvice(text string) string {
	// A lone m is a thousandth, as of a CPU.
	if match := amountOfBytes().FindStringSubmatch(strings.TrimSpace(text)); match != nil && !strings.HasSuffix(text, "m") {
		return "Write " + match[1] + strings.ToUpper(match[2]) + "i."
	}
	return "Write a number and its unit with no space, such as 512Mi of memory or 250m of CPU."
}

// statefulPodsChecked is the first version to validate the pod spec of a StatefulSet.
const statefulPodsChecked schema.Version = 34

func isTemplateUnchecked(p *pass.Pod) bool {
	return p.Object.Builtin && p.Object.ID.Kind == "StatefulSet" && p.Object.Version < statefulPodsChecked
}

// refusedInTemplate completes the finding for a fault of a container.
func refusedInTemplate(p *pass.Pod, f finding.Finding) finding.Finding {
	switch f.Effect = p.Object.Rejection(false); {
	case isTemplateUnchecked(p):
		f.Effect = podsRefused(p)
	case p.Object.ID.Kind == "StatefulSet":
		f = refusedSince(p, statefulPodsChecked, f)
	}
	return f
}

// containers yields those of a built-in kind's pod. An operator may add to what its own resource says.
func containers(p *pass.Pod) iter.Seq2[manifest.Path, *manifest.Node] {
	return func(yield func(manifest.Path, *manifest.Node) bool) {
		if !p.Whole || !p.Object.Builtin {
			return
		}
		for _, list := range []string{"initContainers", "containers"} {
			for i, container := range manifest.Items(manifest.Get(p.Node, list)) {
				if !yield(manifest.Keys(list).Index(i), container) {
					return
				}
			}
		}
	}
}

func requestAboveLimitRule() pass.Rule {
	return pass.OnPod(checkRequests, finding.Rule{
		ID:       "request-above-limit",
		Severity: finding.Error,
		Summary:  "A container requests more than its limit",
		Explanation: "This often comes of raising a request in the values while the chart's default limit stays. " +
			"Before 1.34 the API server accepts such a StatefulSet and rejects its pods; with no version known, that is a warning.",
		Faulty:   exampleContainer + "    resources: {requests: {memory: 2Gi}, limits: {memory: 512Mi}}\n",
		Repaired: exampleContainer + "    resources: {requests: {memory: 2Gi}, limits: {memory: 2Gi}}\n",
	})
}

func checkRequests(p *pass.Pod) {
	for at, container := range containers(p) {
		limits := manifest.Get(container, "resources", "limits")
		for _, request := range manifest.Entries(manifest.Get(container, "resources", "requests")) {
			limit := manifest.Get(limits, request.Name)
			if limit == nil {
				continue
			}
			wanted, isAmount := schema.QuantityOf(request.Value)
			if most, hasLimit := schema.QuantityOf(limit); isAmount && hasLimit && wanted.Cmp(most) > 0 {
				p.Report(at.Key("resources", "requests", request.Name), refusedInTemplate(p, finding.Finding{
					Message: fmt.Sprintf("the request for %s, %s, is above its limit of %s", request.Name, manifest.Text(request.Value), manifest.Text(limit)),
					Advice:  "Raise limits." + request.Name + " too, or lower the request.",
				}))
			}
		}
	}
}

func missingVolumeRule() pass.Rule {
	const mount = exampleContainer + "    volumeMounts: [{name: cache, mountPath: /cache}]\n"
	return pass.OnPod(checkMounts, finding.Rule{
		ID:       "missing-volume",
		Severity: finding.Error,
		Summary:  "A container mounts a volume that its pod does not have",
		Explanation: "Charts take mounts and volumes under two keys, such as `extraVolumeMounts` and `extraVolumes`. In a Pod it is " +
			"a warning, since a webhook may add the volume. So it is in a StatefulSet, unless the cluster is known to run 1.34 or later.",
		Faulty:   mount,
		Repaired: mount + "volumes: [{name: cache, emptyDir: {}}]\n",
	})
}

func checkMounts(p *pass.Pod) {
	volumes := sync.OnceValues(func() ([]string, bool) { return volumeNames(p) })
	for at, container := range containers(p) {
		for i, mount := range manifest.Items(manifest.Get(container, "volumeMounts")) {
			name := manifest.Text(manifest.Get(mount, "name"))
			names, known := volumes()
			if !known || name == "" || residue.IsPlaceholder(name) || slices.Contains(names, name) {
				continue
			}
			f := refusedInTemplate(p, finding.Finding{
				Message: fmt.Sprintf("the pod has no volume %q to mount", finding.Clip(name)),
				Advice:  "Add a volume of that name, or remove the mount.",
			})
			if near := slices.IndexFunc(names, func(other string) bool { return suggest.IsNearMiss(name, other) }); near >= 0 {
				f.Advice = fmt.Sprintf("Did you mean %q?", names[near])
			}
			if p.Object.ID.Kind == "Pod" {
				f.Severity, f.Effect = finding.Warning, "The API server rejects the Pod, unless a webhook adds that volume."
			} else if isTemplateUnchecked(p) {
				f.Severity, f.Effect = finding.Warning, strings.TrimSuffix(f.Effect, ".")+", unless a webhook adds that volume."
			}
			p.Report(at.Key("volumeMounts").Index(i).Key("name"), f)
		}
	}
}

// volumeNames includes the claims of a StatefulSet. They are not known if one is misshapen, which is reported as that.
func volumeNames(p *pass.Pod) (names []string, known bool) {
	for _, volume := range manifest.Items(manifest.Get(p.Node, "volumes")) {
		names = append(names, manifest.Text(manifest.Get(volume, "name")))
	}
	for _, claim := range manifest.Items(manifest.Get(p.Object.Root, "spec", "volumeClaimTemplates")) {
		names = append(names, manifest.Text(manifest.Get(claim, "metadata", "name")))
	}
	return names, !slices.ContainsFunc(names, residue.IsPlaceholder) && !slices.ContainsFunc(p.Object.Misfits, func(m schema.Misfit) bool {
		return slices.ContainsFunc(m.Path, func(step manifest.Step) bool { return step.Key == "volumes" || step.Key == "volumeClaimTemplates" })
	})
}
