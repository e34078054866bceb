package steer

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/pool"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// survey fills a Map.
type survey struct {
	*rendered.Result
	*Map
	// unpatched is the render with no sample and no post-renderer.
	unpatched  *rendered.Output
	wasRefused bool
}

// sample is a rule that no chart holds, given to one key.
type sample struct {
	*Key
	marker string
	rule   *manifest.Node
}

// try gives all keys a sample at once, and then again those that another's sample may have hidden.
func (s *survey) try(keys []*Key) {
	for len(keys) > 0 {
		samples, output := s.render(keys)
		switch {
		case output != nil:
			keys = s.record(samples, PodsOf(output))
		case len(keys) > 1:
			s.wasRefused = true
			s.try(keys[:len(keys)/2])
			keys = keys[len(keys)/2:]
		case !keys[0].takeOtherForm():
			return
		}
	}
}

// takeOtherForm reports false if both have been tried.
func (k *Key) takeOtherForm() bool {
	if k.triedOtherForm {
		return false
	}
	k.takesText, k.triedOtherForm = !k.takesText, true
	return true
}

// render adds each sample to what its key holds, just as a user would add a rule. It gives no output if the chart refuses one.
func (s *survey) render(keys []*Key) (samples []sample, _ *rendered.Output) {
	var overlay *manifest.Node
	for _, k := range keys {
		marker := s.Markers.Next()
		rule := setting.Sample(k.Role, marker)
		if k.Role != schema.Spread && k.Role != schema.PodAffinity && k.Role != schema.PodAntiAffinity {
			rule = RuleFor(k.Role, pool.Pool{
				NodeSelector: map[string]string{marker: "x"},
				Tolerations:  []corev1.Toleration{{Key: marker, Operator: corev1.TolerationOpExists}},
			})
		}
		samples, overlay = append(samples, sample{k, marker, rule}), Write(s.Result, overlay, k.Path, k.adding(rule, nil))
	}
	output := s.Experiment(layer.Overlaid(s.Stack.Values, overlay))
	if output == nil || slices.ContainsFunc(output.Documents, func(d *rendered.Document) bool {
		return d.MayContain(setting.MarkerPrefix) && d.SyntaxError() != nil
	}) {
		return samples, nil
	}
	return samples, output
}

// record notes where each sample has arrived, and gives the keys that need another render.
func (s *survey) record(samples []sample, marked []*Pod) (again []*Key) {
	type field struct {
		pod  *Pod
		role schema.Role
	}
	taken := map[field]bool{}
	var missed []*Key
	for _, sample := range samples {
		isMangled, hasArrived := false, false
		for _, p := range marked {
			if !p.Document.MayContain(sample.marker) {
				continue
			}
			if block := p.Block(sample.Role); setting.Holds(block, sample.rule) {
				taken[field{s.arrive(sample.Key, p), sample.Role.PodField()}], hasArrived = true, true
			} else if rendered.HoldsText(block, sample.marker) {
				isMangled = true
			}
		}
		if isMangled && !hasArrived && sample.takeOtherForm() {
			again = append(again, sample.Key)
		} else {
			missed = append(missed, sample.Key)
		}
	}
	missed = slices.DeleteFunc(missed, func(k *Key) bool {
		return !slices.ContainsFunc(s.Pods, func(p *Pod) bool {
			return taken[field{p, k.Role.PodField()}] && !k.Reaches(p) && slices.Contains(k.templates, p.Document.Template)
		})
	})
	// In a template that makes several pods, each key misses those of the others for good.
	if len(missed) == len(samples) {
		missed = slices.DeleteFunc(missed, func(k *Key) bool { return len(k.Pods) > 0 })
		if len(missed) == len(samples) {
			return nil
		}
	}
	return append(again, missed...)
}

// arrive notes that a key reaches a pod of the marked render, and gives that pod as the release has it.
func (s *survey) arrive(k *Key, marked *Pod) *Pod {
	pod := marked.Among(s.Pods)
	if pod == nil {
		// Nothing shows that an unknown resource has pods until it is given a rule.
		document := s.Document(marked.Document.ID())
		if document == nil {
			return nil
		}
		pod = marked.in(document)
		s.Pods = append(s.Pods, pod)
	}
	if !k.Reaches(pod) {
		before := marked.in(cmp.Or(s.unpatched.Document(pod.Document.ID()), pod.Document))
		k.Pods, k.displaced = append(k.Pods, pod), append(k.displaced, Lost(before.Block(k.Role), marked.Block(k.Role)))
	}
	return pod
}
