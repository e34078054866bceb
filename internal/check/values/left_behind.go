package values

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/steer"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func leftBehindRule() finding.Rule {
	return finding.Rule{
		ID:       "left-behind",
		Severity: finding.Warning,
		Summary:  "A rule that chooses nodes reaches some pods of a release, and misses others",
		Explanation: "The rule is given for a whole chart, or reaches all its workloads but not a hook, or sends a pod to a pool " +
			"without the tolerations that its peers have. The finding names the keys that reach the other pods. " +
			"In the example, the chart's worker does not fall back on `global.tolerations`.",
		Faulty:   "global:\n  tolerations:\n    - {key: dedicated, operator: Exists}\n",
		Repaired: "global:\n  tolerations:\n    - {key: dedicated, operator: Exists}\nworker:\n  tolerations:\n    - {key: dedicated, operator: Exists}\n",
	}
}

// leftBehind reports each of the user's rules about nodes once, with all the pods that it misses.
// It renders only if there is something to report.
func leftBehind(p *pass) (issues []issue) {
	rules := nodeRulesOf(p.Result)
	// One rule may be given under several keys, and miss the same pod each time.
	told := map[*steer.Pod][]*nodeRule{}
	untold := func(r *nodeRule, pods []*steer.Pod) []*steer.Pod {
		pods = slices.DeleteFunc(pods, func(pod *steer.Pod) bool {
			return finding.Covers(finding.IgnoredBy(pod.Document.Root()), leftBehindRule().ID) || slices.ContainsFunc(told[pod], r.isLike)
		})
		for _, pod := range pods {
			told[pod] = append(told[pod], r)
		}
		return pods
	}
	for _, r := range rules.all {
		if missed := untold(r, rules.missedBy(r)); len(missed) > 0 {
			issues = append(issues, missedPods(p, r, missed))
		}
	}
	for _, selector := range rules.all {
		for _, tolerations := range rules.all {
			if bare := untold(tolerations, rules.sentWithout(selector, tolerations)); len(bare) > 0 {
				issues = append(issues, withoutTolerations(p, selector, tolerations, bare))
				break
			}
		}
	}
	return issues
}

func missedPods(p *pass, r *nodeRule, missed []*steer.Pod) issue {
	i := newIssue(leftBehindRule(), finding.Warning, origin.PlaceOf(p.Stack, r.Path), fmt.Sprintf("%s does not reach %s", r.Path, titles(missed)))
	switch {
	case !r.isToleration():
		i.Effect = "Those pods may land on any node."
	case slices.ContainsFunc(missed, isReleaseHook):
		i.Effect = "Those pods cannot use the tainted nodes. With no other node, the hook stays Pending, and Helm waits until it times out."
	default:
		i.Effect = "Those pods cannot use the tainted nodes. With no other node, they stay Pending."
	}
	i.Advice = adviseKeys(p, r, missed)
	return i
}

func withoutTolerations(p *pass, selector, tolerations *nodeRule, bare []*steer.Pod) issue {
	i := newIssue(leftBehindRule(), finding.Warning, origin.PlaceOf(p.Stack, selector.Path),
		fmt.Sprintf("%s sends %s to the same nodes as %s, but without %s", selector.Path, titles(bare), titles(selector.sharedWith(tolerations)[:1]), tolerations.Path))
	i.Effect, i.Advice = "If those nodes have that taint, the pods stay Pending.", adviseKeys(p, tolerations, bare)
	return i
}

// adviseKeys names the fewest keys that give pods a rule.
func adviseKeys(p *pass, r *nodeRule, pods []*steer.Pod) string {
	m := p.steering()
	keys := slices.DeleteFunc(slices.Clone(m.Keys), func(k *steer.Key) bool {
		return k.Role.PodField() != r.Role.PodField() || k.HasOwnFormat || k.Role == schema.PodAffinity || k.Role == schema.PodAntiAffinity || slices.Equal(k.Path, r.Path)
	})
	var surveyed []*steer.Pod
	for _, pod := range pods {
		surveyed = append(surveyed, cmp.Or(pod.Among(m.Pods), pod))
	}
	var advice string
	chosen, unreached := steer.Cover(keys, surveyed)
	if len(chosen) > 0 {
		advice = "Give the same rule to " + listOrExplain(steer.Names(chosen)) + "."
	}
	if len(unreached) > 0 {
		advice = finding.Sentences(advice, fmt.Sprintf("The chart has no key for the %s of %s. With placement in .helm-affinity.yaml, a post-renderer can add the rule.", r.Role.PodField().Key(), titles(unreached)))
	}
	return advice
}

func titles(pods []*steer.Pod) string {
	names := make([]string, len(pods))
	for i, pod := range pods {
		names[i] = pod.Title()
	}
	return listOrExplain(names)
}

// listOrExplain lists keys or pods, and says where to see the rest if they are many.
func listOrExplain(names []string) string {
	const most = 4
	if len(names) <= most+1 {
		return finding.Enumerate(names, "and")
	}
	return fmt.Sprintf("%s and %d more that `helm affinity explain` lists", strings.Join(names[:most], ", "), len(names)-most)
}

// outOfReach reports, for a chart's author, the workloads that users cannot put on a pool.
func outOfReach(v *rendered.Result) (issues []issue) {
	m := steer.Survey(v)
	for _, pod := range m.Pods {
		has := func(fields ...schema.Role) bool {
			return slices.ContainsFunc(fields, func(field schema.Role) bool { return len(m.KeysOf(pod, field)) > 0 })
		}
		i := newIssue(leftBehindRule(), finding.Warning, usage.TemplateLine(v.Usage.FileOf(pod.Document.Template), 1), "")
		switch chooses := has(schema.NodeSelector, schema.Affinity); {
		case pod.IsTest() || pod.IsGuessed || has(schema.Tolerations) || pod.IsDaemon && toleratesAll(pod):
			continue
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
	return slices.ContainsFunc(pod.Spec().Tolerations, func(t corev1.Toleration) bool { return t.Key == "" })
}
