package values

// What an umbrella chart sets under the key of a dependency is the user's values for that chart.

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// hasDeadDefaults reports whether an umbrella's values.yaml holds a key that its dependencies miss. It renders nothing.
func hasDeadDefaults(v *rendered.Result) bool {
	return isUsersUmbrella(v) && len(newKeySearch(v, usage.New(v.Chart.TakingDefaults())).forDependencies(v.Chart.OwnDefaults())) > 0
}

// isUsersUmbrella tells a chart that is checked for its own sake, or installed from the user's repository,
// from one that may be anybody's and is only being installed.
func isUsersUmbrella(v *rendered.Result) bool {
	return len(v.Usage.Scopes) > 1 && v.Chart.IsFolder() && (v.ChartInRepository || v.OwnChart && !v.IsBeingInstalled)
}

// unusedInRepository reports the dead keys in the values.yaml of an umbrella that a declared release installs. They get no fix here.
func unusedInRepository(p *pass) []issue {
	if !p.ChartInRepository || !hasDeadDefaults(p.Result) {
		return nil
	}
	renderer, stack, err := withDefaultsAsSource(p.Renderer)
	if err != nil {
		return nil
	}
	v, err := renderer.Check(stack)
	if err != nil || v.Failed() {
		return nil
	}
	file := p.Usage.Scopes[0].ValuesFile.Name
	issues := slices.DeleteFunc(withUnusedDefaults(&pass{Result: v, fixes: fix.NewFinder(v)}, nil), func(i issue) bool {
		// A release may list that file among its own, and has the finding already.
		return i.File != file || slices.ContainsFunc(p.Stack.Parts(i.Path), func(part layer.Part) bool { return part.Place().File == file })
	})
	for n := range issues {
		issues[n].claim = nil
	}
	return issues
}

// withUnusedDefaults judges the dead keys of an umbrella whose values.yaml is given as a source, as any of the user's are.
func withUnusedDefaults(p *pass, reported []issue) []issue {
	if !isUsersUmbrella(p.Result) {
		return reported
	}
	s := newKeySearch(p.Result, p.Usage)
	dead := s.forDependencies(p.Stack.Values)
	lost, _ := followSettings(p, slices.DeleteFunc(slices.Clone(p.Settings), func(rule setting.Setting) bool {
		return !slices.ContainsFunc(dead, func(key deadKey) bool { return rule.Path.HasPrefix(key.path) })
	}))
	return s.report(dead, append(reported, lost...))
}

// forDependencies gives the dead keys under the key of a dependency, and those at the top that only dependencies can be meant by.
func (s *keySearch) forDependencies(own render.Values) (dead []deadKey) {
	s.passesOver = s.asksNothing
	homes := fix.NewHomes(s.Result, s.vocabulary)
	for _, entry := range manifest.Entries(layer.Tree(own)) {
		path := manifest.Keys(entry.Name)
		if scope := s.chart.ScopeOf(path); len(scope.Keys) > 0 {
			if !scope.IsLibrary {
				dead = append(dead, s.below(path, entry.Value)...)
			}
		} else if _, isRead := s.visit(path, entry.Value); !isRead && !s.mayBePicked(path) {
			// What only repeats the dependency's defaults loses nothing.
			isNotLost := func(to manifest.Path) bool {
				return len(s.chart.ScopeOf(to).Keys) == 0 || s.asksNothing(to, entry.Value)
			}
			if keys := homes.Of(path, entry.Value).Keys; len(keys) > 0 && !slices.ContainsFunc(keys, isNotLost) {
				dead = append(dead, deadKey{path: path, node: entry.Value})
			}
		}
	}
	return dead
}
