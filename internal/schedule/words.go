package schedule

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func ordinal(n int) string {
	suffix := "th"
	if last := n % 10; last >= 1 && last <= 3 && n%100/10 != 1 {
		suffix = [...]string{"st", "nd", "rd"}[last-1]
	}
	return fmt.Sprint(n, suffix)
}

// domainNoun is what users call one value of a topology key.
func domainNoun(key string) string {
	switch key {
	case corev1.LabelHostname:
		return "node"
	case corev1.LabelTopologyZone:
		return "zone"
	case corev1.LabelTopologyRegion:
		return "region"
	default:
		return key + " domain"
	}
}

func countDomains(count int, key string) string { return finding.Counted(count, domainNoun(key)) }

func equals(key, value string) condition {
	return condition{Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value}}
}

func requirementText(r condition) string {
	switch {
	case r.Operator == corev1.NodeSelectorOpIn && len(r.Values) == 1:
		return r.Key + "=" + cmp.Or(r.Values[0], `""`)
	case len(r.Values) == 0:
		return fmt.Sprintf("%s %s", r.Key, r.Operator)
	case r.Operator == corev1.NodeSelectorOpGt || r.Operator == corev1.NodeSelectorOpLt:
		return fmt.Sprintf("%s %s %s", r.Key, r.Operator, r.Values[0])
	default:
		return fmt.Sprintf("%s %s [%s]", r.Key, r.Operator, strings.Join(r.Values, ", "))
	}
}
