package pool

import (
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// ParseNodeSelector adds the labels of a --node-selector: KEY=VALUE, or several with commas between them.
func (p *Pool) ParseNodeSelector(text string) error {
	return parseEach(text, "KEY=VALUE, such as pool=infra", func(item string) error {
		key, value, found := strings.Cut(item, "=")
		if !found {
			return fmt.Errorf(`%q has no "="`, finding.Clip(item))
		}
		return p.AddLabel(key, value)
	})
}

// ParseToleration adds the tolerations of a --toleration: KEY[=VALUE][:EFFECT], or several with commas between them.
// With no value it tolerates any, and with no effect all.
func (p *Pool) ParseToleration(text string) error {
	return parseEach(text, "KEY[=VALUE][:EFFECT], such as dedicated=infra:NoSchedule", func(item string) error {
		taint, effect, hasEffect := strings.Cut(item, ":")
		key, value, hasValue := strings.Cut(taint, "=")
		t := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Value: value, Effect: corev1.TaintEffect(effect)}
		switch {
		case key == "":
			return errors.New("the taint's key is missing")
		case hasEffect && effect == "":
			return errors.New(`the effect is missing after ":"`)
		case hasValue:
			t.Operator = corev1.TolerationOpEqual
		}
		return p.AddToleration(t)
	})
}

func parseEach(text, form string, parse func(item string) error) error {
	for item := range strings.SplitSeq(text, ",") {
		if err := parse(strings.TrimSpace(item)); err != nil {
			return fmt.Errorf("%w (write %s)", err, form)
		}
	}
	return nil
}

// Flags writes the pool as the flags of the place command. It gives "" if they cannot say one of its tolerations.
func (p Pool) Flags() string {
	var words []string
	for _, label := range p.Labels() {
		words = append(words, "--node-selector", label)
	}
	for _, t := range p.Tolerations {
		if t.Key == "" || t.TolerationSeconds != nil {
			return ""
		}
		words = append(words, "--toleration", TaintText(t))
	}
	return strings.Join(words, " ")
}

// String gives the pool in words, such as "the nodeSelector pool=infra and a toleration of dedicated=infra:NoSchedule".
func (p Pool) String() string {
	var parts, taints []string
	if len(p.NodeSelector) > 0 {
		parts = append(parts, "the nodeSelector "+strings.Join(p.Labels(), ","))
	}
	for _, t := range p.Tolerations {
		taints = append(taints, TaintText(t))
	}
	if len(taints) == 1 {
		parts = append(parts, "a toleration of "+taints[0])
	} else if len(taints) > 1 {
		parts = append(parts, "tolerations of "+strings.Join(taints, ", "))
	}
	return strings.Join(parts, " and ")
}

// Labels gives NodeSelector as KEY=VALUE, in order.
func (p Pool) Labels() []string {
	labels := p.Keys()
	for i, key := range labels {
		labels[i] = key + "=" + p.NodeSelector[key]
	}
	return labels
}

// TaintText names the taints that a toleration covers, as --toleration takes them.
func TaintText(t corev1.Toleration) string {
	if t.Key == "" {
		return strings.Join(strings.Fields("every "+string(t.Effect)+" taint"), " ")
	}
	text := t.Key
	if t.Operator != corev1.TolerationOpExists {
		text += "=" + t.Value
	}
	if t.Effect != "" {
		text += ":" + string(t.Effect)
	}
	return text
}
