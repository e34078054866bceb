package rules

import (
	"fmt"
	"math/rand/v2"
	"strconv"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// blockMaker makes valid scheduling blocks. Every label is new, so that no two rules contradict each other
// and a value that ends up in the wrong place shows.
type blockMaker struct {
	*rand.Rand
	words int
}

func field(name string, value *manifest.Node) manifest.Entry {
	return manifest.Entry{Name: name, Value: value}
}

func (g *blockMaker) word() string {
	g.words++
	return "w" + strconv.Itoa(g.words)
}

func (g *blockMaker) text() *manifest.Node { return manifest.NewString(g.word()) }

func (g *blockMaker) oneOf(words ...string) *manifest.Node {
	return manifest.NewString(words[g.IntN(len(words))])
}

// mapping shuffles its entries: key order is no evidence.
func (g *blockMaker) mapping(entries ...manifest.Entry) *manifest.Node {
	g.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	return manifest.NewMapping(entries...)
}

// some keeps one of the entries, and each other one time in four.
func (g *blockMaker) some(entries ...manifest.Entry) []manifest.Entry {
	var kept []manifest.Entry
	sure := g.IntN(len(entries))
	for i, e := range entries {
		if i == sure || g.IntN(4) == 0 {
			kept = append(kept, e)
		}
	}
	return kept
}

func (g *blockMaker) list(item func() *manifest.Node) *manifest.Node {
	items := []*manifest.Node{item()}
	for len(items) < 3 && g.IntN(3) == 0 {
		items = append(items, item())
	}
	return manifest.NewList(items...)
}

func (g *blockMaker) labels() *manifest.Node {
	return g.mapping(g.some(field(g.word(), g.text()), field("example.com/"+g.word(), g.text()))...)
}

func (g *blockMaker) expression() *manifest.Node {
	if g.IntN(4) == 0 {
		return g.mapping(field("key", g.text()), field("operator", g.oneOf("Exists", "DoesNotExist")))
	}
	return g.mapping(field("key", g.text()), field("operator", g.oneOf("In", "NotIn")), field("values", g.list(g.text)))
}

func (g *blockMaker) selector() *manifest.Node {
	return g.mapping(g.some(field("matchLabels", g.labels()), field("matchExpressions", g.list(g.expression)))...)
}

func (g *blockMaker) nodeTerm() *manifest.Node {
	return g.mapping(field("matchExpressions", g.list(g.expression)))
}

func (g *blockMaker) podTerm() *manifest.Node {
	entries := []manifest.Entry{field("labelSelector", g.selector()), field("topologyKey", g.text())}
	switch g.IntN(8) {
	case 0:
		entries = append(entries, field("namespaces", manifest.NewList(manifest.NewString("shared"))))
	case 1:
		entries = append(entries, field("namespaceSelector", g.selector()))
	}
	return g.mapping(entries...)
}

func (g *blockMaker) weighted(key string, term func() *manifest.Node) manifest.Entry {
	return field(schema.PreferredKey, g.list(func() *manifest.Node {
		return g.mapping(field("weight", manifest.NewPlain(fmt.Sprint(1+g.IntN(100)))), field(key, term()))
	}))
}

func (g *blockMaker) affinity() *manifest.Node {
	pod := func() *manifest.Node {
		return g.mapping(g.some(field(schema.RequiredKey, g.list(g.podTerm)), g.weighted("podAffinityTerm", g.podTerm))...)
	}
	required := g.mapping(field("nodeSelectorTerms", g.list(g.nodeTerm)))
	node := g.mapping(g.some(field(schema.RequiredKey, required), g.weighted("preference", g.nodeTerm))...)
	return g.mapping(g.some(field("nodeAffinity", node), field("podAffinity", pod()), field("podAntiAffinity", pod()))...)
}

func (g *blockMaker) toleration() *manifest.Node {
	effect := field("effect", g.oneOf("NoSchedule", "NoExecute"))
	if g.IntN(2) == 0 {
		return g.mapping(field("key", g.text()), field("operator", g.oneOf("Exists")), effect)
	}
	return g.mapping(field("key", g.text()), field("operator", g.oneOf("Equal")), field("value", g.text()), effect)
}

func (g *blockMaker) spread() *manifest.Node {
	return g.mapping(field("maxSkew", manifest.NewPlain("1")), field("topologyKey", g.text()),
		field("whenUnsatisfiable", g.oneOf("DoNotSchedule", "ScheduleAnyway")), field("labelSelector", g.selector()))
}

// deployment makes a Deployment with an affinity, and at times the other blocks too.
func (g *blockMaker) deployment() *manifest.Node {
	labels := manifest.NewMapping(field("app", manifest.NewString("web")))
	container := manifest.NewMapping(field("name", manifest.NewString("web")), field("image", manifest.NewString("web")))
	spec := []manifest.Entry{field("affinity", g.affinity()), field("containers", manifest.NewList(container))}
	for _, e := range []manifest.Entry{
		field("nodeSelector", g.labels()), field("tolerations", g.list(g.toleration)), field("topologySpreadConstraints", g.list(g.spread)),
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
