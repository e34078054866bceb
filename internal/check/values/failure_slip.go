package values

// This file finds the value that a failing template lacks under a key that nothing reads.

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// suspectsIn leaves out the keys of a secret source: a finding there could not say what fails.
func suspectsIn(v *rendered.Result) []suspect {
	s := newKeySearch(v, v.Usage)
	s.passesOver = s.asksNothing
	return slices.DeleteFunc(s.suspectsAmong(s.below(nil, v.Stack.Tree), nil), func(key suspect) bool { return key.places[0].Secret })
}

// slipBehind gives the dead key that causes a failure, or nil, and the key that is missing for it.
func slipBehind(v *rendered.Result, f origin.Failure, suspects func() []suspect) (slip *suspect, missing manifest.Path) {
	if f.Missing == nil && (f.Value == nil || f.IsSwitched || f.Value.IsMisfit) {
		return nil, nil
	}
	for _, s := range suspects() {
		for _, to := range s.home.All() {
			if f.Missing != nil && f.Missing.HasPrefix(to) {
				if _, n := manifest.At(s.node, f.Missing[len(to):]); !manifest.IsEmpty(n) {
					return &s, f.Missing
				}
			} else if f.Value != nil && s.home.IsSure && to.HasPrefix(f.Value.Path) && v.Experiment(layer.Override(v.Stack.Values, to, s.node)) != nil {
				return &s, to
			}
		}
	}
	return nil, nil
}
