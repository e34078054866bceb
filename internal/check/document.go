package check

import (
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// document is one document of a source, and what checking it gave.
type document struct {
	*manifest.Document
	source   *source
	findings []finding.Finding
	edits    []manifest.Edit
	// pods is kept only for a run that places them.
	pods []*pod
}

// checkDocument gives the document's tree with the fixes that were applied.
func (r *run) checkDocument(d *document) *manifest.Node {
	if isDefinition(d.Document) {
		r.skipped.Add(1)
		return nil
	}
	root, err := d.Parse()
	if err != nil {
		f := syntaxFinding(d.source.Name, err)
		f.Template, f.Source, f.Origin.Document = d.Source(), d.File, d.Document
		d.findings = append(d.findings, f)
		return nil
	}
	if root == nil {
		return nil
	}
	t := &tree{document: d, original: root, root: root}
	r.checkObjects(t, nil, finding.Object{})
	t.commit()
	return t.root
}

// checkObjects checks the object at a path of the tree, or each item if it is a List.
// The items of a typed list, such as a DeploymentList, may leave their kind to it.
func (r *run) checkObjects(t *tree, path manifest.Path, implied finding.Object) {
	_, node := manifest.At(t.root, path)
	id := identify(node, implied)
	itemKind, isList := strings.CutSuffix(id.Kind, "List")
	items := manifest.Get(node, "items")
	if !isList || items == nil || manifest.TypeOf(items) != manifest.List && !manifest.IsEmpty(items) {
		(&object{run: r, tree: t, path: path, root: node, id: id}).check()
		return
	}
	implied = finding.Object{}
	if itemKind != "" {
		implied = finding.Object{APIVersion: id.APIVersion, Kind: itemKind}
	}
	for i := range manifest.Items(items) {
		r.checkObjects(t, path.Key("items").Index(i), implied)
	}
}

func identify(root *manifest.Node, implied finding.Object) finding.Object {
	id := finding.ObjectOf(root)
	if id.APIVersion == "" && id.Kind == "" {
		id.APIVersion, id.Kind = implied.APIVersion, implied.Kind
	}
	return id
}

const definitionKind = "CustomResourceDefinition"

// isDefinition recognises a CRD without parsing it: CRDs are most of a chart's bytes.
func isDefinition(d *manifest.Document) bool {
	kind, _ := d.WrittenKind()
	return kind == definitionKind
}
