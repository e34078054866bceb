package values

// What an umbrella chart sets under the key of a dependency is the user's values for that chart.

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// unusedInUmbrella reports the dead keys in the values.yaml of the user's own chart. They get no fix here.
func unusedInUmbrella(p *pass) (issues []issue) {
	if len(p.Usage.Scopes) == 1 || !p.Chart.IsFolder() || !p.OwnChart && !p.ChartInRepository {
		return nil
	}
	s := newKeySearch(p.Result, usage.New(p.Chart.TakingDefaults()))
	dead := slices.DeleteFunc(s.inDependencies(layer.Tree(p.Chart.OwnDefaults())), func(key deadKey) bool {
		return s.asksNothing(key.path, key.node)
	})
	if len(dead) == 0 {
		return nil
	}
	file := p.Usage.Scopes[0].ValuesFile
	written, err := p.Open(layer.File(file.Name, file.Data))
	if err != nil {
		return nil
	}
	for _, i := range s.reportIn(written, dead) {
		i.claim = nil
		issues = append(issues, i)
	}
	return issues
}

// unusedInOwnValues is unusedInUmbrella for a chart whose values.yaml is given as the source, where it can be edited.
func unusedInOwnValues(p *pass, reported []issue) []issue {
	s, keys := newKeySearch(p.Result, p.Usage), explainedBy(reported)
	return s.reportIn(p.Stack, slices.DeleteFunc(s.inDependencies(p.Stack.Tree), keys.cover))
}

func (s *keySearch) inDependencies(tree *manifest.Node) (dead []deadKey) {
	for _, scope := range s.chart.Scopes {
		if len(scope.Keys) == 1 && !scope.IsLibrary {
			dead = append(dead, s.below(manifest.Keys(scope.Keys...), manifest.Get(tree, scope.Keys...))...)
		}
	}
	return dead
}
