package values

// What an umbrella chart sets under the key of a dependency is the user's values for that chart.

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// suspectsInUmbrella gives the dead keys in the values.yaml of the user's own chart. They get no fix here.
func suspectsInUmbrella(p *pass) []suspect {
	if len(p.Usage.Scopes) == 1 || !p.Chart.IsFolder() || !p.OwnChart && !p.ChartInRepository {
		return nil
	}
	s := newKeySearch(p.Result, usage.New(p.Chart.TakingDefaults()))
	dead := s.inDependencies(p.Chart.OwnDefaults())
	if len(dead) == 0 {
		return nil
	}
	file := p.Usage.Scopes[0].ValuesFile
	written, err := p.Open(layer.File(file.Name, file.Data))
	if err != nil {
		return nil
	}
	suspects := s.suspectsIn(written, dead)
	for n := range suspects {
		suspects[n].issue.claim = nil
	}
	return suspects
}

// unusedInOwnValues reports the same keys of a chart whose values.yaml is given as the source, where it can be edited.
func unusedInOwnValues(p *pass, reported []issue) []issue {
	s := newKeySearch(p.Result, p.Usage)
	return confirmed(p.Result, s.suspectsIn(p.Stack, slices.DeleteFunc(s.inDependencies(p.Stack.Values), explainedBy(reported).cover)))
}

func (s *keySearch) inDependencies(own render.Values) (dead []deadKey) {
	s.passesOver = s.asksNothing
	for _, scope := range s.chart.Scopes {
		if len(scope.Keys) == 1 && !scope.IsLibrary {
			dead = append(dead, s.below(manifest.Keys(scope.Keys...), layer.Tree(own[scope.Keys[0]]))...)
		}
	}
	return dead
}
