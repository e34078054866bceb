package fixtest

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

const kustomizationHead = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\n"

// base is the object that overlays patch. head is what names it in a patch, and holder leads to its blocks.
type base struct {
	root, head *manifest.Node
	holder     manifest.Path
}

func (b base) with(root, rules *manifest.Node) *manifest.Node {
	return stack(root, newPart(b.holder, rules).tree)
}

// overlays adds a base and one or two overlays, over which the other layers are spread as patches. It gives their folders.
func (g *maker) overlays(b base) []string {
	rules := g.rules(nil)
	g.files["base/object.yaml"] = g.document("base", b.with(b.root, rules))
	g.files["base/kustomization.yaml"] = fixedText(kustomizationHead + "resources:\n  - object.yaml\n")
	dirs, counts := pick(g, []string{"prod"}, []string{"dev", "prod"}), map[string]int{}
	for range g.layerCount() - 1 {
		counts[pick(g, dirs...)]++
	}
	for _, dir := range dirs {
		below := rules
		var entries []func(*writer) string
		for i := range counts[dir] {
			var entry func(*writer) string
			entry, below = g.patch(b, dir, fmt.Sprintf("patch-%d.yaml", i+1), below)
			entries = append(entries, entry)
		}
		g.files[dir+"/kustomization.yaml"] = func(w *writer) string {
			// With a namespace, required terms that name another one could never be met together with those that name none.
			lines := []string{kustomizationHead, "namePrefix: " + dir + "-\nresources:\n  - ../base\n"}
			if len(entries) > 0 {
				lines = append(lines, "patches:\n")
			}
			for _, entry := range entries {
				lines = append(lines, entry(w))
			}
			return strings.Join(lines, "")
		}
	}
	return dirs
}

// patch adds a patch, inline or in a file. It gives its entry in the kustomization, and the rules after it.
func (g *maker) patch(b base, dir, file string, below *manifest.Node) (func(*writer) string, *manifest.Node) {
	var text func(*writer) string
	target := "    target:\n      kind: " + manifest.Text(manifest.Get(b.head, "kind")) + "\n"
	if g.oneIn(2) {
		text, below = g.jsonPatch("JSON patch in "+dir, b.holder, below)
	} else {
		rules := g.rules(below)
		text, below, target = g.document("merge patch in "+dir, b.with(b.head, rules)), stack(below, rules), ""
	}
	if g.oneIn(2) {
		return func(w *writer) string { return "  - patch: |\n" + indented(text(w), 6) + target }, below
	}
	g.files[dir+"/"+file] = text
	return fixedText("  - path: " + file + "\n" + target), below
}

// operation is one of a JSON patch. Its path starts at a block.
type operation struct {
	verb  string
	path  manifest.Path
	value *manifest.Node
	// appends is set when the path ends just past a list.
	appends bool
}

func (g *maker) jsonPatch(name string, holder manifest.Path, below *manifest.Node) (func(*writer) string, *manifest.Node) {
	var heads []*manifest.Node
	var parts []*part
	for _, key := range g.keys(below, g.oneIn(2)) {
		op := g.operation(key, manifest.Get(below, key))
		heads = append(heads, parse("op: "+op.verb+"\npath: "+pointer(holder.Join(op.path), op.appends)))
		parts, below = append(parts, newPart(holder.Join(op.path), op.value)), manifest.With(below, op.path, op.value)
	}
	g.layers = append(g.layers, layer{name, parts})
	return func(w *writer) string {
		var items []*manifest.Node
		for i, head := range heads {
			items = append(items, manifest.With(head, manifest.Keys("value"), w.spell(parts[i])))
		}
		return w.yaml(manifest.NewList(items...))
	}, below
}

// operation sets a whole block, or reaches into one that is there: it adds to it, or replaces a leaf.
func (g *maker) operation(key string, old *manifest.Node) operation {
	path, block := manifest.Keys(key), g.block(key)
	switch {
	case manifest.IsEmpty(old):
		return operation{verb: "add", path: path, value: block}
	case g.chart.style == tplOfString || g.oneIn(4):
		return operation{verb: "replace", path: path, value: block}
	case g.oneIn(3):
		return g.replaceLeaf(path, old)
	case manifest.TypeOf(old) == manifest.List:
		return operation{"add", path.Index(len(manifest.Items(old))), manifest.Items(block)[0], true}
	default:
		entry := manifest.Entries(block)[0]
		return operation{verb: "add", path: path.Key(entry.Name), value: entry.Value}
	}
}

func (g *maker) replaceLeaf(block manifest.Path, old *manifest.Node) operation {
	var choices []operation
	manifest.Walk(old, func(n *manifest.Node, path manifest.Path) {
		op := operation{verb: "replace", path: block.Join(path)}
		switch {
		case manifest.TypeOf(n) == manifest.Int:
			op.value = manifest.NewPlain(strconv.Itoa(2 + g.IntN(9)))
		// A merge patch reorders the constraints, so only what all of them have is sure to be there.
		case block.LastKey() == "topologySpreadConstraints" || len(n.Content) > 0:
			return
		case isLabelValue(op.path):
			op.value = g.label()
		case slices.Contains([]string{"key", "topologyKey"}, path.LastKey()):
			op.value = manifest.NewString(g.Word())
		default:
			return
		}
		choices = append(choices, op)
	})
	return pick(g, choices...)
}

func pointer(path manifest.Path, appends bool) string {
	steps := []string{""}
	for i, step := range path {
		switch {
		case appends && i == len(path)-1:
			steps = append(steps, "-")
		case step.IsIndex():
			steps = append(steps, strconv.Itoa(step.Index))
		default:
			steps = append(steps, strings.ReplaceAll(step.Key, "/", "~1"))
		}
	}
	return strings.Join(steps, "/")
}
