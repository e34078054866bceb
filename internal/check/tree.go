package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/secret"
)

// maxSplices bounds how many repairs of one document are written out singly, since each try costs
// a parse of the whole document. Further ones are only written together, at the end.
const maxSplices = 16

// tree is a parsed document and the fixes made to it so far.
type tree struct {
	document       *document
	original, root *manifest.Node
	applied        []*finding.Fix
	notes          []manifest.Note
	splices        int
	// secrets is nil until a finding has asked for it.
	secrets *secret.Filter
}

func (t *tree) secretValues() secret.Filter {
	if t.secrets == nil {
		var values secret.Values
		values.Add(t.original, false)
		t.secrets = new(values.Private())
	}
	return *t.secrets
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
