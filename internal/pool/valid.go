package pool

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

func checkLabel(key, value string) error {
	switch {
	case len(content.IsLabelKey(key)) > 0:
		return fmt.Errorf(`%q is not a label key (up to 63 letters, digits, "-", "_" and ".", perhaps after a domain and "/")`, finding.Clip(key))
	case len(content.IsLabelValue(value)) > 0:
		return fmt.Errorf(`%q is not a label value (up to 63 letters, digits, "-", "_" and ".", with a letter or digit at each end)`, finding.Clip(value))
	default:
		return nil
	}
}

func checkToleration(t corev1.Toleration) error {
	effects := []string{string(corev1.TaintEffectNoSchedule), string(corev1.TaintEffectPreferNoSchedule), string(corev1.TaintEffectNoExecute)}
	effect, exists := string(t.Effect), t.Operator == corev1.TolerationOpExists
	switch {
	case !exists && cmp.Or(t.Operator, corev1.TolerationOpEqual) != corev1.TolerationOpEqual:
		return fmt.Errorf("the operator is Equal or Exists, not %q", finding.Clip(string(t.Operator)))
	case effect != "" && !slices.Contains(effects, effect):
		return fmt.Errorf("the effect is NoSchedule, PreferNoSchedule or NoExecute, not %q%s", finding.Clip(effect), suggest.DidYouMean(effect, effects))
	case exists && t.Value != "":
		return errors.New("operator Exists takes no value")
	case t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute:
		return errors.New("tolerationSeconds needs the effect NoExecute")
	case t.Key != "":
		return checkLabel(t.Key, t.Value)
	case !exists:
		return errors.New("a toleration needs a key, unless its operator is Exists")
	default:
		return nil
	}
}
