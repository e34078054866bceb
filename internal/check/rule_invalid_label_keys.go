package check

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidLabelKeysRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "invalid-label-keys",
		Severity: finding.Error,
		Summary:  "matchLabelKeys or mismatchLabelKeys cannot be merged into the selector",
		Explanation: "Both lists need a `labelSelector`, hold label keys and share none. When a Pod is created, each key of " +
			"`matchLabelKeys` that it carries is added to the selector, which must not test that key already. The " +
			"workload is then accepted, even in a dry run, and gets no pods. Before Kubernetes 1.34, a spread constraint " +
			"is rejected for any such overlap.",
		Faulty: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
        matchLabelKeys: [app, pod-template-hash]
`,
		Repaired: `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - labelSelector: {matchLabels: {app: web}}
        topologyKey: kubernetes.io/hostname
        matchLabelKeys: [pod-template-hash]
`,
	}, checkPod: checkLabelKeys}
}

const (
	// termLabelKeysOn is the first version that does not drop the label keys of affinity terms by default.
	termLabelKeysOn schema.Version = 31
	// spreadLabelKeysMerged is the first version that treats the label keys of spread constraints as it does those.
	spreadLabelKeysMerged schema.Version = 34
)

func checkLabelKeys(p *pod, rule *Rule) {
	for _, term := range p.podTerms() {
		if term.role != schema.Spread && p.object.version < termLabelKeysOn {
			continue
		}
		p.checkKeyList(rule, term, "matchLabelKeys", term.MatchLabelKeys)
		p.checkKeyList(rule, term, "mismatchLabelKeys", term.MismatchLabelKeys)
		if term.LabelSelector != nil && len(term.MatchLabelKeys) > 0 {
			p.checkMerge(rule, term)
		}
	}
}

func (p *pod) checkKeyList(rule *Rule, term podTerm, name string, keys []string) {
	// An operator may supply the selector of a spread constraint.
	if len(keys) > 0 && term.LabelSelector == nil && (p.object.builtin || term.role != schema.Spread) {
		p.refuse(rule, term.path.Key(name), name+" needs a labelSelector beside it", "Add one; labelSelector: {} will do.")
	}
	for i, key := range keys {
		p.checkLabelKey(rule, term.path.Key(name).Index(i), key)
	}
}

func (p *pod) checkMerge(rule *Rule, term podTerm) {
	tested, listed := map[string]int{}, map[string]int{}
	for _, r := range term.requirements() {
		tested[r.key]++
	}
	merges := term.role != schema.Spread || p.object.version >= spreadLabelKeysMerged
	merged := p.labelsToMerge()
	for i, key := range term.MatchLabelKeys {
		listed[key]++
		f := finding.Finding{Message: finding.Clip(key) + " is in both matchLabelKeys and labelSelector", Advice: "Remove it from matchLabelKeys."}
		switch {
		case slices.Contains(term.MismatchLabelKeys, key):
			f = finding.Finding{Message: finding.Clip(key) + " is in both matchLabelKeys and mismatchLabelKeys", Advice: "Keep it in one of them."}
		case tested[key] > 1 || tested[key] == 1 && !merges:
			// The template is refused as it stands.
		case !merges || !merged.Has(key) || tested[key]+listed[key] < 2:
			continue
		case tested[key] == 1:
			f.Effect = p.podsRefused()
		default:
			f = finding.Finding{Message: finding.Clip(key) + " is in matchLabelKeys twice", Effect: p.podsRefused(), Advice: "List it once."}
			if term.role == schema.Spread {
				f = p.refusedSince(spreadLabelKeysMerged, f)
			}
		}
		p.refuseText(rule, term.path.Key("matchLabelKeys").Index(i), key, f)
	}
}

// labelsToMerge gives the pod's labels, unless it was read back from a cluster and has them merged already.
func (p *pod) labelsToMerge() labels.Set {
	if p.object.id.Kind == "Pod" && manifest.Text(manifest.Get(p.object.root, "metadata", "uid")) != "" {
		return nil
	}
	return p.workload().PodLabels()
}
