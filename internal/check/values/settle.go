package values

import (
	"errors"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/secret"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

var errUnsettled = errors.New("the chart and the release do not settle what the {{ }} stands for")

// settle evaluates texts whose result is the same at every install of the release, and owes nothing to a secret.
func (c *checker) settle(stack *layer.Stack, path manifest.Path, texts []string) ([]string, error) {
	all := c.chart.withHelpers(strings.Join(texts, "\n"))
	varies := func(word string) bool { return strings.Contains(all, word) }
	if c.Name == "" || setting.IsUnknown(c.Name) || slices.ContainsFunc([]string{"lookup ", " now ", " now}", "(now", "{now", ".Release.Revision", ".Release.Is", ".Capabilities", ".Template"}, varies) {
		return nil, errUnsettled
	}
	scope := c.chart.scopeOf(path).Keys
	results, err := c.Chart.Evaluate(texts, scope, stack.Values, c.install)
	if err != nil {
		return nil, err
	}
	secrets := stack.Secrets().All()
	if slices.ContainsFunc(results, func(text string) bool {
		return strings.TrimSpace(text) == "" || strings.Contains(text, "{{") || secrets.Finds(text)
	}) {
		return nil, errUnsettled
	}
	// A second run shows up what is random, and what is made from an input that is not known or must not be shown.
	values, install, restore := c.disguise(stack)
	for _, keys := range c.sharers(stack, path) {
		again, err := c.Chart.Evaluate(texts, keys, values, install)
		if err != nil || !slices.EqualFunc(results, again, func(a, b string) bool { return a == restore.Replace(b) }) {
			return nil, errUnsettled
		}
	}
	return results, nil
}

// disguise puts markers in place of secrets, variables and a namespace that nobody named.
// A variable may be copied whole, so restore puts those back.
func (c *checker) disguise(stack *layer.Stack) (values render.Values, install render.Install, restore *strings.Replacer) {
	values, install = stack.Values, c.install
	secrets := stack.Secrets().All()
	var pairs []string
	mark := func(text string) string {
		marker := c.markers.Next()
		if strings.Contains(text, "${") {
			pairs = append(pairs, marker, text)
		}
		return marker
	}
	manifest.Walk(stack.Tree, func(n *manifest.Node, path manifest.Path) {
		if text := manifest.Text(n); c.isUnknown(n) || text != "" && secrets.Hide(text) == secret.Hidden {
			values = layer.Override(values, path, manifest.NewString(mark(text)))
		}
	})
	if install.Namespace == "" || setting.IsUnknown(install.Namespace) {
		install.Namespace = mark(install.Namespace)
	}
	return values, install, strings.NewReplacer(pairs...)
}

// sharers gives the keys of the charts that take the value at a path: its own, and others through a global or an alias.
func (c *checker) sharers(stack *layer.Stack, path manifest.Path) [][]string {
	scopes := [][]string{c.chart.scopeOf(path).Keys}
	for _, m := range c.chart.mentions(path) {
		if slices.ContainsFunc(path, isGlobal) {
			scopes = append(scopes, m.scope.Keys)
		}
	}
	own, _ := stack.Origin(path)
	for _, s := range setting.Find(stack.Tree) {
		if other, found := stack.Origin(s.Path); found && manifest.Resolve(other.Node) == manifest.Resolve(own.Node) {
			scopes = append(scopes, c.chart.scopeOf(s.Path).Keys)
		}
	}
	slices.SortFunc(scopes, slices.Compare)
	return slices.CompactFunc(scopes, slices.Equal)
}

// withHelpers gives a text followed by the helpers that it calls, directly or not.
func (o *outline) withHelpers(text string) string {
	helpers := map[string]string{}
	for _, scope := range o.scopes {
		for _, template := range scope.Templates {
			for _, definition := range strings.Split(string(template.Data), `define "`)[1:] {
				name, body, _ := strings.Cut(definition, `"`)
				// What follows the last end is the comment on the next helper.
				helpers[name] += body[:max(strings.LastIndex(body, "end "), strings.LastIndex(body, "end}"), 0)]
			}
		}
	}
	for grown := true; grown; {
		grown = false
		for name, body := range helpers {
			if strings.Contains(text, `"`+name+`"`) {
				text, grown = text+body, true
				delete(helpers, name)
			}
		}
	}
	return text
}
