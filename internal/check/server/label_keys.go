package server

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/helm-affinity/helm-affinity/internal/check/example"
	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func invalidLabelKeysRule() pass.Rule {
	return pass.OnPod(checkLabelKeys, finding.Rule{
		ID:       "invalid-label-keys",
		Severity: finding.Error,
		Summary:  "matchLabelKeys or mismatchLabelKeys cannot be merged into the selector",
		Explanation: "Both lists need a `labelSelector`, hold label keys and share none. When a Pod is created, each key of " +
			"`matchLabelKeys` that it carries is added to the selector, which must not test that key already. The " +
			"workload is then accepted, even in a dry run, and gets no pods. Before Kubernetes 1.34, a spread constraint " +
			"is rejected for any such overlap.",
		Faulty:   example.AntiAffinity(example.OwnPods, example.ByHost, "matchLabelKeys: [app, pod-template-hash]"),
		Repaired: example.AntiAffinity(example.OwnPods, example.ByHost, "matchLabelKeys: [pod-template-hash]"),
	})
}

// spreadLabelKeysMerged is the first version that treats the label keys of spread constraints as it does those of affinity terms.
const spreadLabelKeysMerged schema.Version = 34

func checkLabelKeys(p *pass.Pod) {
	for _, term := range p.PodTerms() {
		if term.Role != schema.Spread && p.Object.Version < pass.TermLabelKeysOn {
			continue
		}
		checkKeyList(p, term, "matchLabelKeys", term.MatchLabelKeys)
		checkKeyList(p, term, "mismatchLabelKeys", term.MismatchLabelKeys)
		if term.LabelSelector != nil && len(term.MatchLabelKeys) > 0 {
			checkMerge(p, term)
		}
	}
}

func checkKeyList(p *pass.Pod, term pass.PodTerm, name string, keys []string) {
	// An operator may supply the selector of a spread constraint.
	if len(keys) > 0 && term.LabelSelector == nil && (p.Object.Builtin || term.Role != schema.Spread) {
		refuse(p, term.Path.Key(name), name+" needs a labelSelector beside it", "Add one; labelSelector: {} will do.")
	}
	for i, key := range keys {
		checkLabelKey(p, term.Path.Key(name).Index(i), key)
	}
}

func checkMerge(p *pass.Pod, term pass.PodTerm) {
	tested, listed := map[string]int{}, map[string]int{}
	for _, r := range term.Requirements() {
		tested[r.Key]++
	}
	merges := term.Role != schema.Spread || p.Object.Version >= spreadLabelKeysMerged
	merged := labelsToMerge(p)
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
			f.Effect = podsRefused(p)
		default:
			f = finding.Finding{Message: finding.Clip(key) + " is in matchLabelKeys twice", Effect: podsRefused(p), Advice: "List it once."}
			if term.Role == schema.Spread {
				f = refusedSince(p, spreadLabelKeysMerged, f)
			}
		}
		p.RefuseText(term.Path.Key("matchLabelKeys").Index(i), key, f)
	}
}

// labelsToMerge gives the pod's labels, unless it was read back from a cluster and has them merged already.
func labelsToMerge(p *pass.Pod) labels.Set {
	if p.Object.ID.Kind == "Pod" && manifest.Text(manifest.Get(p.Object.Root, "metadata", "uid")) != "" {
		return nil
	}
	return p.Workload().PodLabels()
}
