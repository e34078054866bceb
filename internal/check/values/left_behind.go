package values

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/steer"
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
	type lack struct {
		pod  *ruledPod
		role schema.Role
	}
	// One rule may be given under several keys, and miss the same pod each time.
	in, told := newIntent(p.Result), map[lack]bool{}
	isNews := func(pod *ruledPod, r *nodeRule) bool {
		wasTold := told[lack{pod, r.Role}]
		told[lack{pod, r.Role}] = true
		return !wasTold && !finding.Covers(finding.IgnoredBy(pod.Document.Root()), leftBehindRule().ID)
	}
	for _, r := range in.rules {
		var missed []*steer.Pod
		for _, pod := range in.missedBy(r) {
			if isNews(pod, r) {
				missed = append(missed, pod.Pod)
			}
		}
		if len(missed) > 0 {
			issues = append(issues, missedPods(p, r, missed))
		}
	}
	sent := map[*nodeRule]barePods{}
	for _, pod := range in.pods {
		if selector, tolerations := in.sentWithout(pod); selector != nil && isNews(pod, tolerations) {
			sent[selector] = barePods{append(sent[selector].pods, pod.Pod), tolerations, peerOf(pod, tolerations)}
		}
	}
	for _, r := range in.rules {
		if bare, found := sent[r]; found {
			issues = append(issues, withoutTolerations(p, r, bare))
		}
	}
	return issues
}

// barePods are sent to the pool of a peer, and lack its tolerations.
type barePods struct {
	pods        []*steer.Pod
	tolerations *nodeRule
	peer        *ruledPod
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

func withoutTolerations(p *pass, selector *nodeRule, bare barePods) issue {
	i := newIssue(leftBehindRule(), finding.Warning, origin.PlaceOf(p.Stack, selector.Path),
		fmt.Sprintf("%s sends %s to the same nodes as %s, but without %s", selector.Path, titles(bare.pods), bare.peer.Title(), bare.tolerations.Path))
	i.Effect, i.Advice = "If those nodes have that taint, the pods stay Pending.", adviseKeys(p, bare.tolerations, bare.pods)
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
