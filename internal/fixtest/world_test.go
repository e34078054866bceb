package fixtest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// folder holds the text of files by their paths.
type folder map[string]string

func (f folder) names() []string { return slices.Sorted(maps.Keys(f)) }

// world is a repository whose layers are still trees, so that one can be damaged before it is written.
type world struct {
	chart  chart
	layers []layer
	files  map[string]func(*writer) string
	// valuesFiles are given with -f. Without any, the whole repository is the target.
	valuesFiles []string
	// deploy is the judge.
	deploy func(folder) (deployments, error)
}

// layer is one source of rules. A JSON patch has a part for each operation, and any other layer has one.
type layer struct {
	name  string
	parts []*part
}

// part is the value at a path of a tree. The rest of the tree says where the value lands, and is not written.
type part struct {
	tree *manifest.Node
	path manifest.Path
	// mapping is a block that is not written as a string, although the chart needs one.
	mapping *manifest.Node
}

func (p *part) value() *manifest.Node {
	_, value := manifest.At(p.tree, p.path)
	return value
}

func newPart(path manifest.Path, value *manifest.Node) *part {
	p := &part{path: slices.Clone(path)}
	for i, step := range slices.Backward(path) {
		if step.IsIndex() {
			p.path[i].Index, value = 0, manifest.NewList(value)
		} else {
			value = manifest.NewMapping(manifest.Entry{Name: step.Key, Value: value})
		}
	}
	p.tree = value
	return p
}

// document adds a layer that is a whole document, and gives the function that writes it.
func (w *world) document(name string, root *manifest.Node) func(*writer) string {
	p := newPart(manifest.Keys("document"), root)
	w.layers = append(w.layers, layer{name, []*part{p}})
	return func(out *writer) string { return out.yaml(out.spell(p)) }
}

func fixedText(text string) func(*writer) string { return func(*writer) string { return text } }

// write gives the files, with numbered comments in all but the chart.
func (w *world) write(r *rand.Rand) folder {
	out, files := &writer{Rand: r, strings: w.chart.style == tplOfString}, w.chart.files()
	for _, name := range slices.Sorted(maps.Keys(w.files)) {
		files[name] = out.scatter(w.files[name](out))
	}
	return files
}

// writer turns trees into text.
type writer struct {
	*rand.Rand
	// strings is set when the chart takes its blocks as strings.
	strings  bool
	comments int
}

// spell gives a part's value in the form that the chart takes.
func (w *writer) spell(p *part) *manifest.Node {
	tree := p.tree
	manifest.Walk(p.tree, func(n *manifest.Node, path manifest.Path) {
		if w.strings && len(n.Content) > 0 && n != p.mapping && isWholeBlock(path) {
			tree = manifest.With(tree, path, manifest.NewLiteral(w.yaml(n)))
		}
	})
	_, value := manifest.At(tree, p.path)
	return value
}

func isWholeBlock(path manifest.Path) bool {
	return len(path) > 0 && slices.IndexFunc(path, func(s manifest.Step) bool { return isBlock(s.Key) }) == len(path)-1
}

// yaml writes block style, with some of the innermost collections in flow style.
func (w *writer) yaml(root *manifest.Node) string {
	var marks []string
	manifest.Walk(root, func(n *manifest.Node, path manifest.Path) {
		mark := fmt.Sprintf("mark%dmark", len(marks))
		switch {
		case isBlank(n):
			// Format would write null, which is meant, where a slip in indentation leaves nothing.
			root, marks = manifest.With(root, path, manifest.NewPlain(mark)), append(marks, " "+mark, "")
		case len(path) > 0 && len(n.Content) > 0 && !slices.ContainsFunc(n.Content, needsLines) && w.IntN(6) == 0:
			root, marks = manifest.With(root, path, manifest.NewPlain(mark)), append(marks, mark, flow(n))
		}
	})
	return strings.TrimSuffix(strings.NewReplacer(marks...).Replace(manifest.Format(root)), "\n") + "\n"
}

func isBlank(n *manifest.Node) bool { return manifest.TypeOf(n) == manifest.Null && n.Value == "" }

func needsLines(n *manifest.Node) bool {
	return len(n.Content) > 0 || strings.Contains(n.Value, "\n") || isBlank(n)
}

func flow(n *manifest.Node) string {
	var texts []string
	scalar := func(n *manifest.Node) string {
		if strings.ContainsAny(n.Value, "{[,") {
			return string(manifest.JSON(n))
		}
		return strings.TrimSpace(manifest.Format(n))
	}
	for _, e := range manifest.Entries(n) {
		texts = append(texts, e.Name+": "+scalar(e.Value))
	}
	if texts != nil {
		return "{" + strings.Join(texts, ", ") + "}"
	}
	for _, item := range manifest.Items(n) {
		texts = append(texts, scalar(item))
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// scatter puts comments above, beside and below lines, also in "|" strings: each of those holds YAML.
func (w *writer) scatter(text string) string {
	var out strings.Builder
	comment := func() string {
		w.comments++
		return fmt.Sprintf("# note %d.", w.comments)
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		opensString := strings.HasSuffix(line, "|") || strings.HasSuffix(line, "|-")
		if w.IntN(10) == 0 {
			out.WriteString(indent + comment() + "\n")
		}
		if w.IntN(10) == 0 {
			line += " " + comment()
		}
		out.WriteString(line + "\n")
		if !opensString && w.IntN(10) == 0 {
			out.WriteString(strings.Repeat("\n", w.IntN(2)) + indent + comment() + "\n")
		}
	}
	return out.String()
}

func indented(text string, by int) string {
	margin := strings.Repeat(" ", by)
	return margin + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+margin) + "\n"
}
