package pipeline

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// readByOtherCharts gives, for each release that has called a key unused which a release of another chart reads in the
// same place, the test for such keys. A cluster-wide ConfigMap of values is full of them. Another version of the same
// chart is no excuse: that is the key which an upgrade has renamed.
func readByOtherCharts(checks []*releaseCheck) map[int]func(finding.Place) bool {
	type key struct {
		chart, file, path string
		line, column      int
	}
	readers := map[string][]values.Reading{}
	for _, c := range checks {
		if c.outcome != nil {
			for _, file := range c.outcome.Reading.Files() {
				readers[file] = append(readers[file], c.outcome.Reading)
			}
		}
	}
	tests, answers := map[int]func(finding.Place) bool{}, map[key]bool{}
	for i, c := range checks {
		if c.outcome == nil {
			continue
		}
		chart := c.outcome.Reading.Chart
		keyOf := func(p finding.Place) key { return key{chart, p.File, p.Path.String(), p.Line, p.Column} }
		for _, place := range c.outcome.Reading.Unused {
			at := keyOf(place)
			if _, known := answers[at]; !known {
				answers[at] = slices.ContainsFunc(readers[place.File], func(r values.Reading) bool { return r.Chart != chart && r.MayRead(place) })
			}
			if answers[at] {
				tests[i] = func(p finding.Place) bool { return answers[keyOf(p)] }
			}
		}
	}
	return tests
}
