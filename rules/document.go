package rules

import (
	"bytes"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// document is one document of a source, and what checking it gave.
type document struct {
	manifest.Document
	source   *source
	secret   secrecy
	findings []Finding
	edits    []manifest.Edit
	// pods is kept only for a run that places them.
	pods []*pod
}

func (r *run) checkDocument(d *document) {
	if isDefinition(d.Text) {
		r.skipped.Add(1)
		return
	}
	root, err := d.Parse()
	if err != nil {
		f := syntaxFinding(d.source.Name, err)
		f.Template, f.Excerpt = d.Source(), d.excerpt(f.Line, f.Line)
		d.findings = append(d.findings, f)
		return
	}
	if root == nil {
		return
	}
	t := &tree{document: d, original: root, root: root}
	r.checkObjects(t, nil, Object{})
	t.commit()
}

// checkObjects checks the object at a path of the tree, or each item if it is a List.
// The items of a typed list, such as a DeploymentList, may leave their kind to it.
func (r *run) checkObjects(t *tree, path manifest.Path, implied Object) {
	_, node := manifest.At(t.root, path)
	id := identify(node, implied)
	itemKind, isList := strings.CutSuffix(id.Kind, "List")
	items := manifest.Get(node, "items")
	if !isList || items == nil || manifest.TypeOf(items) != manifest.List && !manifest.IsEmpty(items) {
		(&object{run: r, tree: t, path: path, root: node, id: id}).check()
		return
	}
	implied = Object{}
	if itemKind != "" {
		implied = Object{APIVersion: id.APIVersion, Kind: itemKind}
	}
	for i := range manifest.Items(items) {
		r.checkObjects(t, path.Key("items").Index(i), implied)
	}
}

func identify(root *manifest.Node, implied Object) Object {
	id := Object{
		APIVersion: manifest.Text(manifest.Get(root, "apiVersion")),
		Kind:       manifest.Text(manifest.Get(root, "kind")),
		Namespace:  manifest.Text(manifest.Get(root, "metadata", "namespace")),
		Name:       manifest.Text(manifest.Get(root, "metadata", "name")),
	}
	if id.APIVersion == "" && id.Kind == "" {
		id.APIVersion, id.Kind = implied.APIVersion, implied.Kind
	}
	return id
}

// isDefinition recognises a CRD without parsing it: CRDs are most of a chart's bytes.
// A second "kind" at the margin means two objects with no "---" between them.
func isDefinition(text []byte) bool {
	const key = "\nkind:"
	_, rest, found := bytes.Cut(text, []byte(key))
	if after, first := bytes.CutPrefix(text, []byte(key[1:])); first {
		rest, found = after, true
	}
	value, rest, _ := bytes.Cut(rest, []byte("\n"))
	return found && string(bytes.Trim(value, " \t\r\"'")) == "CustomResourceDefinition" && !bytes.Contains(rest, []byte(key))
}
