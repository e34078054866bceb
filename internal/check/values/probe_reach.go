package values

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/steer"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schedule"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// outOfReach reports, for a chart's author, the workloads that users cannot put on a pool.
func outOfReach(v *rendered.Result) (issues []issue) {
	m := steer.Survey(v)
	for _, pod := range m.Pods {
		has := func(fields ...schema.Role) bool {
			return slices.ContainsFunc(fields, func(field schema.Role) bool { return len(m.KeysOf(pod, field)) > 0 })
		}
		i := newIssue(leftBehindRule(), finding.Warning, usage.TemplateLine(v.Usage.FileOf(pod.Document.Template), 1), "")
		broken := slices.IndexFunc(m.Keys, func(k *steer.Key) bool { return k.Role == schema.Tolerations && k.IsBrokenFor(pod) })
		switch chooses := has(schema.NodeSelector, schema.Affinity); {
		case pod.IsTest() || pod.IsGuessed || has(schema.Tolerations) || pod.IsDaemon && toleratesAll(pod):
			continue
		case broken >= 0:
			i.Message = fmt.Sprintf("%s cannot be given tolerations: the chart does not render %s as it is written", pod.Title(), m.Keys[broken].Path)
			i.Effect, i.Advice = "On a pool with taints it stays Pending.", "Mend the lines that print that key."
		case chooses:
			i.Message = fmt.Sprintf("%s can be sent to a pool, but no key gives it tolerations", pod.Title())
			i.Effect, i.Advice = "On a pool with taints it stays Pending.", "Add a key for its tolerations."
		default:
			i.Message = fmt.Sprintf("no key sets the nodeSelector, affinity or tolerations of %s", pod.Title())
			i.Effect, i.Advice = "Users cannot choose its nodes, and where all nodes are tainted it stays Pending.", "Add keys for its nodeSelector and tolerations."
		}
		if i.about(pod.Document); v.Options.Policy.Judge(&i.Finding) {
			issues = append(issues, i)
		}
	}
	return issues
}

func toleratesAll(pod *steer.Pod) bool {
	return schedule.Covers(pod.Spec().Tolerations, corev1.Toleration{Operator: corev1.TolerationOpExists, Effect: corev1.TaintEffectNoSchedule})
}
