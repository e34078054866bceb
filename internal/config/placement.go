package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/pool"
)

const (
	selectorForm    = "nodeSelector: {pool: infra}"
	tolerationsForm = "tolerations: [{key: dedicated, value: infra, effect: NoSchedule}]"
	itemForm        = "- {" + selectorForm + ", " + tolerationsForm + "}"
)

func (r *reader) placement(_ string, node *manifest.Node) {
	item, earlier := pool.Item{Source: fmt.Sprintf("%s:%d", r.file, node.Line)}, len(r.mistakes)
	if !r.isMapping(node, "an item of placement", itemForm) {
		return
	}
	r.mapping(node, "an item of placement", []field{
		{"nodeSelector", func(name string, value *manifest.Node) { r.nodeSelector(&item.Pool, name, value) }},
		{"tolerations", r.each(func(_ string, value *manifest.Node) { r.toleration(&item.Pool, value) })},
		{"object", func(name string, value *manifest.Node) { item.Object = r.objectPattern(name, value) }},
		{"except", r.each(func(name string, value *manifest.Node) {
			item.Except = append(item.Except, r.objectPattern(name, value))
		})},
	})
	if len(r.mistakes) > earlier {
		return
	}
	if item.IsEmpty() {
		r.note(node, withForm(errors.New("this item of placement asks for nothing"), itemForm))
	}
	// Items that narrow themselves may never meet on one pod.
	forAll := slices.DeleteFunc(append(slices.Clone(r.config.Placement), item), func(i pool.Item) bool { return i.Object != "" || len(i.Except) > 0 })
	if _, err := forAll.Pool(); err != nil {
		r.note(node, fmt.Errorf("no pod can meet placement: %w; narrow them with object and except", err))
		return
	}
	r.config.Placement = append(r.config.Placement, item)
}

func (r *reader) nodeSelector(p *pool.Pool, name string, node *manifest.Node) {
	if !r.isMapping(node, name, selectorForm) {
		return
	}
	for _, label := range r.entries(node, name) {
		if manifest.TypeOf(label.Value) == manifest.Null {
			r.note(label.Key, withForm(fmt.Errorf(`the label %s has no value, not even ""`, finding.Clip(label.Name)), selectorForm))
		} else if value, ok := r.text("the label "+finding.Clip(label.Name), label.Value); ok {
			r.note(label.Key, withForm(p.AddLabel(label.Name, value), selectorForm))
		}
	}
}

func (r *reader) toleration(p *pool.Pool, node *manifest.Node) {
	if !r.isMapping(node, "a toleration", tolerationsForm) {
		return
	}
	var t corev1.Toleration
	earlier := len(r.mistakes)
	r.mapping(node, "a toleration", []field{
		{"key", r.into(&t.Key)}, {"operator", r.into((*string)(&t.Operator))}, {"value", r.into(&t.Value)}, {"effect", r.into((*string)(&t.Effect))},
		{"tolerationSeconds", func(name string, value *manifest.Node) {
			seconds, ok := manifest.Integer(value)
			if t.TolerationSeconds = &seconds; !ok {
				r.note(value, fmt.Errorf("%s must be a whole number", name))
			}
		}},
	})
	if len(r.mistakes) == earlier {
		r.note(node, withForm(p.AddToleration(t), tolerationsForm))
	}
}

// objectPattern is strict, since a pattern that matches nothing would leave pods unchecked, or move those that were to stay.
func (r *reader) objectPattern(name string, node *manifest.Node) string {
	const form = "Kind, Kind/name or Kind/namespace/name, such as DaemonSet or Deployment/web-*"
	pattern, ok := r.text(name, node)
	parts := strings.Split(pattern, "/")
	switch malformed := finding.CheckPattern(pattern); {
	case !ok:
	case malformed != nil:
		r.note(node, withForm(malformed, form))
	case len(parts) > 3 || slices.Contains(parts, "") || strings.ContainsFunc(pattern, unicode.IsSpace) || !hasPods(parts[0]):
		r.note(node, withForm(fmt.Errorf("%q in %s matches no object whose pods are known", finding.Clip(pattern), name), form))
	}
	return pattern
}

// hasPods reports whether a pattern matches a kind that is held to the placement.
func hasPods(pattern string) bool {
	builtin := []string{"Pod", "PodTemplate", "ReplicationController", "ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob"}
	return slices.ContainsFunc(slices.Concat(builtin, crd.KindsWithPods()), func(kind string) bool { return finding.Object{Kind: kind}.Matches(pattern) })
}

func (r *reader) isMapping(node *manifest.Node, what, form string) bool {
	kind := manifest.TypeOf(node)
	if kind != manifest.Mapping {
		r.note(node, withForm(fmt.Errorf("%s must be a mapping, not %s", what, kind), form))
	}
	return kind == manifest.Mapping
}

func withForm(mistake error, form string) error {
	if mistake == nil {
		return nil
	}
	return fmt.Errorf("%w (write %s)", mistake, form)
}
