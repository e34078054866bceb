// Package testblock makes valid scheduling blocks and damages them, for the property tests of the fixes.
package testblock

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// Maker makes valid scheduling blocks. Every label is new, so that no two rules contradict each other
// and a value that ends up in the wrong place shows.
type Maker struct {
	*rand.Rand
	words int
}

func field(name string, value *manifest.Node) manifest.Entry {
	return manifest.Entry{Name: name, Value: value}
}

// Word gives a word that it has not given before.
func (g *Maker) Word() string {
	g.words++
	return "w" + strconv.Itoa(g.words)
}

func (g *Maker) text() *manifest.Node { return manifest.NewString(g.Word()) }

func (g *Maker) oneOf(words ...string) *manifest.Node {
	return manifest.NewString(words[g.IntN(len(words))])
}

// mapping shuffles its entries: key order is no evidence.
func (g *Maker) mapping(entries ...manifest.Entry) *manifest.Node {
	g.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return manifest.NewMapping(entries...)
}

// some keeps one of the entries, and each other one time in four.
func (g *Maker) some(entries ...manifest.Entry) []manifest.Entry {
	var kept []manifest.Entry
	sure := g.IntN(len(entries))
	for i, e := range entries {
		if i == sure || g.IntN(4) == 0 {
			kept = append(kept, e)
		}
	}
	return kept
}

// List makes a list of one to three items.
func (g *Maker) List(item func() *manifest.Node) *manifest.Node {
	items := []*manifest.Node{item()}
	for len(items) < 3 && g.IntN(3) == 0 {
		items = append(items, item())
	}
	return manifest.NewList(items...)
}

// Labels makes one or two labels, as for a nodeSelector.
func (g *Maker) Labels() *manifest.Node {
	return g.mapping(g.some(field(g.Word(), g.text()), field("example.com/"+g.Word(), g.text()))...)
}

func (g *Maker) expression() *manifest.Node {
	if g.IntN(4) == 0 {
		return g.mapping(field("key", g.text()), field("operator", g.oneOf("Exists", "DoesNotExist")))
	}
	return g.mapping(field("key", g.text()), field("operator", g.oneOf("In", "NotIn")), field("values", g.List(g.text)))
}

func (g *Maker) selector() *manifest.Node {
	return g.mapping(g.some(field("matchLabels", g.Labels()), field("matchExpressions", g.List(g.expression)))...)
}

func (g *Maker) nodeTerm() *manifest.Node {
	return g.mapping(field("matchExpressions", g.List(g.expression)))
}

func (g *Maker) podTerm() *manifest.Node {
	entries := []manifest.Entry{field("labelSelector", g.selector()), field("topologyKey", g.text())}
	switch g.IntN(8) {
	case 0:
		entries = append(entries, field("namespaces", manifest.NewList(manifest.NewString("shared"))))
	case 1:
		entries = append(entries, field("namespaceSelector", g.selector()))
	}
	return g.mapping(entries...)
}

func (g *Maker) weighted(key string, term func() *manifest.Node) manifest.Entry {
	return field(schema.PreferredKey, g.List(func() *manifest.Node {
		return g.mapping(field("weight", manifest.NewPlain(fmt.Sprint(1+g.IntN(100)))), field(key, term()))
	}))
}

// Affinity makes an affinity of one to three kinds.
func (g *Maker) Affinity() *manifest.Node {
	pod := func() *manifest.Node {
		return g.mapping(g.some(field(schema.RequiredKey, g.List(g.podTerm)), g.weighted("podAffinityTerm", g.podTerm))...)
	}
	required := g.mapping(field("nodeSelectorTerms", g.List(g.nodeTerm)))
	node := g.mapping(g.some(field(schema.RequiredKey, required), g.weighted("preference", g.nodeTerm))...)
	return g.mapping(g.some(field("nodeAffinity", node), field("podAffinity", pod()), field("podAntiAffinity", pod()))...)
}

// Toleration makes one item of tolerations.
func (g *Maker) Toleration() *manifest.Node {
	effect := field("effect", g.oneOf("NoSchedule", "NoExecute"))
	if g.IntN(2) == 0 {
		return g.mapping(field("key", g.text()), field("operator", g.oneOf("Exists")), effect)
	}
	return g.mapping(field("key", g.text()), field("operator", g.oneOf("Equal")), field("value", g.text()), effect)
}

// Spread makes one item of topologySpreadConstraints.
func (g *Maker) Spread() *manifest.Node {
	return g.mapping(field("maxSkew", manifest.NewPlain("1")), field("topologyKey", g.text()),
		field("whenUnsatisfiable", g.oneOf("DoNotSchedule", "ScheduleAnyway")), field("labelSelector", g.selector()))
}

// Deployment makes a Deployment with an affinity, and at times the other blocks too.
func (g *Maker) Deployment() *manifest.Node {
	labels := manifest.NewMapping(field("app", manifest.NewString("web")))
	container := manifest.NewMapping(field("name", manifest.NewString("web")), field("image", manifest.NewString("web")))
	spec := []manifest.Entry{field("affinity", g.Affinity()), field("containers", manifest.NewList(container))}
	for _, e := range []manifest.Entry{
		field("nodeSelector", g.Labels()), field("tolerations", g.List(g.Toleration)), field("topologySpreadConstraints", g.List(g.Spread)),
	} {
		if g.IntN(3) == 0 {
			spec = append(spec, e)
		}
	}
	root := manifest.NewMapping(field("apiVersion", manifest.NewString("apps/v1")), field("kind", manifest.NewString("Deployment")))
	root = manifest.With(root, manifest.Keys("metadata", "name"), manifest.NewString("web"))
	root = manifest.With(root, manifest.Keys("spec", "selector", "matchLabels"), labels)
	root = manifest.With(root, manifest.Keys("spec", "template", "metadata", "labels"), labels)
	return manifest.With(root, manifest.Keys("spec", "template", "spec"), g.mapping(spec...))
}
