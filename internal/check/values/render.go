package values

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// rendering is the outcome of one render.
type rendering struct {
	*render.Output
	documents []*document
	// failure is the template that failed, if one did.
	failure *render.TemplateError
}

// document is a rendered manifest. It is parsed once, when first needed.
type document struct {
	*manifest.Document
	// Template is Helm's name for the file that rendered it, and ordinal counts the documents of that file before it.
	Template string
	ordinal  int
	// undecodable is set for bytes that are not text.
	undecodable error
	found       []block
}

// documentID finds a document again in another render, where its name may differ.
type documentID struct {
	template string
	ordinal  int
}

// block is what a document has under a scheduling key, in its right place or not.
type block struct {
	document *document
	path     manifest.Path
	role     schema.Role
	node     *manifest.Node
}

// render renders the chart and post-renders the result.
func (c *checker) render(values render.Values) (*rendering, error) {
	return c.renderWith(values, c.PostRender)
}

// experiment renders values of our own making. It gives nil if the chart does not take them.
func (c *checker) experiment(values render.Values) *rendering {
	// No post-renderer: one that overrides a value does so on purpose.
	r, err := c.renderWith(values, nil)
	if err != nil || r.failure != nil {
		return nil
	}
	return r
}

func (c *checker) renderWith(values render.Values, postRender func([]render.Manifest) ([]render.Manifest, error)) (*rendering, error) {
	out, err := c.Chart.Render(values, c.install)
	if failure, ok := errors.AsType[*render.TemplateError](err); ok {
		return &rendering{Output: out, failure: failure}, nil
	} else if err != nil {
		return nil, err
	}
	r := c.newRendering(out, out.Manifests)
	if postRender == nil {
		return r, nil
	}
	manifests, err := postRender(slices.Clone(out.Manifests))
	switch {
	case err == nil:
		return c.newRendering(out, manifests), nil
	case slices.ContainsFunc(r.documents, func(d *document) bool { return d.syntaxError() != nil }):
		return r, nil // Helm would have stopped before the post-renderer.
	default:
		return nil, err
	}
}

func (c *checker) newRendering(out *render.Output, manifests []render.Manifest) *rendering {
	r := &rendering{Output: out}
	counts := map[string]int{}
	for _, m := range manifests {
		name := c.chart.fileOf(m.Template).Name
		file, err := manifest.Decode(name, []byte(m.Text))
		if err != nil {
			file = manifest.NewFile(name, []byte(m.Text))
		}
		for i := range file.KeepTrees().Split() {
			r.documents = append(r.documents, &document{Document: &file.Split()[i], Template: m.Template, ordinal: counts[m.Template], undecodable: err})
			counts[m.Template]++
		}
	}
	return r
}

func (r *rendering) document(id documentID) *document {
	for _, d := range r.documents {
		if d.id() == id {
			return d
		}
	}
	return nil
}

func (r *rendering) blocks() []block {
	var blocks []block
	for _, d := range r.documents {
		blocks = append(blocks, d.blocks()...)
	}
	return blocks
}

// holding gives the blocks in which a setting arrives whole.
func (r *rendering) holding(s setting.Setting) []block {
	return slices.DeleteFunc(r.blocks(), func(b block) bool {
		return s.Shape == nil || b.role != s.Role || !setting.Holds(b.node, s.Shape)
	})
}

// workloads gives the documents that describe pods which stay: no hooks and no tests.
func (r *rendering) workloads() []*document {
	return slices.DeleteFunc(slices.Clone(r.documents), func(d *document) bool {
		return d.isHook() || !d.mayHoldPods() || !d.MayContain(" containers:") && len(d.blocks()) == 0
	})
}

// scheduling gives all scheduling fields as one text. Unlike the rest, they are the same in every render of the same values.
func (r *rendering) scheduling() string {
	var text strings.Builder
	for _, b := range r.blocks() {
		text.Write(manifest.JSON(b.node))
	}
	return text.String()
}

// locate looks for a marker. It is overwritten in a document that prints it under a key which a later duplicate hides.
func (r *rendering) locate(marker string) (arrived bool, overwritten []*document) {
	for _, d := range r.documents {
		switch {
		case !d.MayContain(marker):
			arrived = arrived || d.encodes(marker)
		case d.syntaxError() != nil || holdsText(d.root(), marker):
			arrived = true
		default:
			overwritten = append(overwritten, d)
		}
	}
	return arrived, overwritten
}

func holdsText(n *manifest.Node, text string) bool {
	return n != nil && bytes.Contains(manifest.JSON(n), []byte(text))
}

func (d *document) id() documentID {
	if d == nil {
		return documentID{}
	}
	return documentID{d.Template, d.ordinal}
}

// root is nil for a document that is empty or not YAML.
func (d *document) root() *manifest.Node {
	root, _ := d.Parse()
	return root
}

func (d *document) syntaxError() error {
	_, err := d.Parse()
	return cmp.Or(d.undecodable, err)
}

func (d *document) isHook() bool {
	const annotation = "helm.sh/hook"
	return d.MayContain(annotation) && manifest.Get(d.root(), "metadata", "annotations", annotation) != nil
}

func (d *document) at(path manifest.Path) *manifest.Node {
	_, n := manifest.At(d.root(), path)
	return n
}

func (d *document) isKind(kinds ...string) bool {
	kind, _ := d.WrittenKind()
	return slices.Contains(kinds, kind)
}

// mayHoldPods keeps the largest documents from being parsed.
func (d *document) mayHoldPods() bool {
	return !d.isKind("CustomResourceDefinition", "ConfigMap", "Secret", "Service")
}

func (d *document) object() finding.Object { return finding.ObjectOf(d.root()) }

// encodes reports whether the document is a Secret with a text in its data.
func (d *document) encodes(text string) bool {
	return d.isKind("Secret") && slices.ContainsFunc(manifest.Entries(manifest.Get(d.root(), "data")), func(e manifest.Entry) bool {
		data, _ := base64.StdEncoding.DecodeString(manifest.Text(e.Value))
		return bytes.Contains(data, []byte(text))
	})
}

func (d *document) blocks() []block {
	if d.found == nil {
		d.found = []block{}
		if d.mayHoldPods() && schema.MayNameBlock(d.Text, "") {
			d.found = d.appendBlocks(d.found, d.root(), nil)
		}
	}
	return d.found
}

func (d *document) appendBlocks(blocks []block, n *manifest.Node, path manifest.Path) []block {
	for _, entry := range manifest.Entries(n) {
		if role := schema.RoleOfKey(entry.Name); role != schema.NoRole {
			blocks = append(blocks, block{d, path.Key(entry.Name), role, entry.Value})
		}
		if setting.IsCollection(entry.Value) && entry.Name != "containers" && entry.Name != "metadata" {
			blocks = d.appendBlocks(blocks, entry.Value, path.Key(entry.Name))
		}
	}
	for i, item := range manifest.Items(n) {
		blocks = d.appendBlocks(blocks, item, path.Index(i))
	}
	return blocks
}
