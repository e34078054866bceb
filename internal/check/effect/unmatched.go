package effect

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/check/residue"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// This file is the part of selector-misses-pods that needs all the pods of a run.

// Census is what that rule keeps of an object until all are checked.
type Census struct {
	pods     []identity
	suspects []suspect
}

// Take adds a settled object.
func (c *Census) Take(o *pass.Object) {
	if !o.Builtin {
		// Many operators hand a resource's own labels on to its pods.
		c.pods = append(c.pods, identity{labels: manifest.Texts(manifest.Get(o.Root, "metadata", "labels")), isPartial: true})
	}
	for _, t := range o.Templates() {
		c.pods = append(c.pods, identityOf(t.Pod))
	}
	for _, p := range o.Pods {
		c.suspects = append(c.suspects, suspects(p, identity.soleMiss)...)
	}
}

// ReportUnmatched reports the suspect selectors that no pod of the run matches.
func ReportUnmatched(all []*Census) {
	if !slices.ContainsFunc(all, func(c *Census) bool { return len(c.suspects) > 0 }) {
		return
	}
	type label struct{ key, value string }
	having := map[label][]identity{}
	for _, c := range all {
		for _, pod := range c.pods {
			for key, value := range pod.labels {
				having[label{key, value}] = append(having[label{key, value}], pod)
			}
		}
	}
	for _, c := range all {
		for _, s := range c.suspects {
			requirements := s.term.Requirements()
			if !slices.ContainsFunc(having[label{s.miss.Key, s.miss.Values[0]}], func(pod identity) bool { return pod.mayMeet(requirements) }) {
				f := s.finding()
				f.Message = "labelSelector matches no checked pod, and narrowly misses the workload's own: " + s.own.contrast(&s.miss)
				s.pod.Report(s.miss.Path, selectorMissesPodsRule().Finding(f))
			}
		}
	}
}

// soleMiss gives the one requirement that the pods fail, if the others are their own labels and it is evidently about them too.
func (own identity) soleMiss(term pass.PodTerm) (miss pass.Requirement, found bool) {
	var hasName, hasRelease bool
	for _, r := range term.Requirements() {
		switch value, has := own.labels[r.Key]; {
		case has && slices.Contains(r.Values, value) && isPositive(r):
			hasName, hasRelease = hasName || own.isName(value) && !isReleaseKey(r.Key), hasRelease || isReleaseKey(r.Key)
		case !has && own.isPartial && isPositive(r), has && r.Operator == corev1.NodeSelectorOpExists:
		// A label that the pods do not start with may be set while they run, such as a leader's.
		case found || !has || !isPositive(r) || len(r.Values) != 1 || residue.IsPlaceholder(r.Values[0]+value):
			return miss, false
		default:
			miss, found = r, true
		}
	}
	if !found || !hasName && (!hasRelease || term.Role != schema.Spread) {
		return miss, false
	}
	if _, isReported := own.nearMiss(term); isReported {
		return miss, false
	}
	// Other pods than a workload's own are seldom what is spread, and other releases often what is avoided.
	wantsSibling := own.isOfRelease && hasRelease && own.isName(own.labels[miss.Key])
	return miss, own.spells(miss) || term.Role == schema.Spread && !isReleaseKey(miss.Key) || wantsSibling
}

// spells reports whether a wanted value is the pods' own, joined with others of their labels or with a part of their name.
func (own identity) spells(r pass.Requirement) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune("-_.", c) })
	}
	known := words(own.name)
	for _, value := range own.labels {
		known = append(known, words(value)...)
	}
	holdsAll := func(all, some []string) bool {
		return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
	}
	wanted := words(r.Values[0])
	return holdsAll(wanted, words(own.labels[r.Key])) && holdsAll(known, wanted)
}

// mayMeet looks only at the values that requirements ask for, which is all that a suspect has.
func (own identity) mayMeet(requirements []pass.Requirement) bool {
	return !slices.ContainsFunc(requirements, func(r pass.Requirement) bool {
		value, has := own.labels[r.Key]
		return isPositive(r) && (has || !own.isPartial) && (!has || !slices.Contains(r.Values, value))
	})
}

func isPositive(r pass.Requirement) bool { return r.IsEntry() || r.Operator == corev1.NodeSelectorOpIn }

func isReleaseKey(key string) bool { return key == "app.kubernetes.io/instance" || key == "release" }
