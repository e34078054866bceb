package check

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/check/pass"
	"github.com/helm-affinity/helm-affinity/internal/check/shape"
	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/repair"
)

// document is one document of a source, and what checking it gave.
type document struct {
	pass.Document
	edits []manifest.Edit
	// pods is kept only for a run that places them.
	pods []*pass.Pod
}

func newDocument(s *pass.Source, d *manifest.Document) document {
	return document{Document: pass.Document{Document: d, In: s}}
}

// checkDocument gives the document's tree with the fixes that were applied.
func (r *run) checkDocument(d *document) *manifest.Node {
	if crd.IsDefinition(d.Document.Document) {
		r.skipped.Add(1)
		return nil
	}
	root, err := d.Parse()
	if err != nil {
		f := shape.Unreadable(d.In.Name, err)
		f.Template, f.Source, f.Origin.Document = d.Source(), d.File, d.Document.Document
		d.Findings = append(d.Findings, f)
		return nil
	}
	if root == nil {
		return nil
	}
	t := &tree{document: d, original: root, root: root, level: r.fix}
	for _, o := range r.Objects(&d.Document, root) {
		r.checkObject(t, o)
		o.Settle()
		if r.Cluster != nil || r.Schedule {
			d.pods = append(d.pods, o.Pods...)
		}
	}
	t.commit()
	return t.root
}

func (r *run) checkObject(t *tree, o *pass.Object) {
	if !o.IsIdentified() {
		if r.PostRender || o.Document.In.NamesAPIVersion() {
			shape.ReportUnidentified(o)
		} else {
			r.skipped.Add(1) // The file is not Kubernetes' at all.
		}
		return
	}
	if o.Builtin && o.Shape != nil || o.Definition != nil {
		r.checked.Add(1)
	} else {
		r.skipped.Add(1)
	}
	if o.Inspect(); needsRepair(o) {
		t.repair(o)
	}
}

// needsRepair is false for nearly every object, which is then spared the search.
func needsRepair(o *pass.Object) bool {
	return len(o.Misfits) > 0 || slices.ContainsFunc(o.Pending, pass.IsError) || len(o.Pods) > 0 && hasLegacyAnnotation(o) ||
		slices.ContainsFunc(o.Pods, func(p *pass.Pod) bool { return p.HasNullLabels })
}

func hasLegacyAnnotation(o *pass.Object) bool {
	return len(o.Path) > 0 || o.Document.MayContain(strings.TrimSuffix(repair.LegacyPrefix, "/"))
}

// maxSplices bounds how many repairs of one document are written out singly, since each try costs
// a parse of the whole document. Further ones are only written together, at the end.
const maxSplices = 16

// tree is a parsed document and the fixes made to it so far.
type tree struct {
	document       *document
	original, root *manifest.Node
	level          finding.FixLevel
	applied        []*finding.Fix
	notes          []manifest.Note
	splices        int
}

// try gives the edits that put a new object at a path, or the reason that it cannot be written.
// It gives no edits once an earlier fix was applied, or past maxSplices.
func (t *tree) try(path manifest.Path, repaired *manifest.Node) ([]finding.Edit, error) {
	if t.splices++; t.splices > maxSplices || t.document.IsBuilt() {
		return nil, nil
	}
	edits, err := t.document.Splice(t.original, manifest.With(t.root, path, repaired))
	if err != nil || t.root != t.original {
		return nil, err
	}
	return finding.Positioned(t.document.File, edits), nil
}

// commit turns the fixes into edits. If they cannot be written together, none counts as applied.
func (t *tree) commit() {
	if t.document.IsBuilt() {
		return
	}
	edits, err := t.document.Splice(t.original, t.root, t.notes...)
	t.document.edits = edits
	for _, fix := range t.applied {
		fix.Applied = err == nil
		if err != nil {
			fix.Withhold(err.Error())
		}
	}
}
