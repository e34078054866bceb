package check

import (
	"errors"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Each try of a single repair costs a parse of the whole document. So only maxSplices are tried, and the rest are
// judged together. If that fails, all are tried after all, for as long as maxTriedBytes lasts.
const (
	maxSplices    = 16
	maxTriedBytes = 8 << 20
	maxRehearsals = 4
)

var errTooMany = errors.New("another fix in this document cannot be written, and there are too many to try each")

// tree is a parsed document and the fixes made to it so far.
type tree struct {
	run            *run
	document       *document
	original, root *manifest.Node
	level          finding.FixLevel
	applied        []*finding.Fix
	notes          []manifest.Note
	splices        int
	cautions       [finding.FixUnsafe + 1]*caution
}

// caution is what rehearsals of a document's fixes have shown of those that cannot be judged singly.
type caution struct {
	// tryEach is set if the fixes could not all be written together.
	tryEach bool
	// anchors are those whose aliases do not all get the same repair; allAnchors stands for every one.
	anchors    []string
	allAnchors bool
}

// try gives the edits that put a new object at a path, or the reason that it cannot be written.
// It gives no edits once an earlier fix was applied, past maxSplices, or for a fix that needs others with it.
func (t *tree) try(path manifest.Path, repaired *manifest.Node, safety finding.Safety) ([]finding.Edit, error) {
	if t.document.IsBuilt() {
		return nil, nil
	}
	if t.splices++; t.splices > maxSplices {
		if !t.caution(safety).tryEach {
			return nil, nil
		} else if t.splices*len(t.document.Text) > maxTriedBytes {
			return nil, errTooMany
		}
	}
	edits, err := t.document.Splice(t.original, manifest.With(t.original, path, repaired))
	if shared, is := errors.AsType[*manifest.SharedError](err); is {
		if c := t.caution(safety); !c.allAnchors && !slices.ContainsFunc(shared.Anchors, c.refuses) {
			return nil, nil
		}
	}
	if err != nil || t.root != t.original {
		return nil, err
	}
	return finding.Positioned(t.document.File, edits), nil
}

func (c *caution) refuses(anchor string) bool { return slices.Contains(c.anchors, anchor) }

// caution rehearses the run that would make a fix, so that a check promises just what that run does.
func (t *tree) caution(safety finding.Safety) *caution {
	level := max(t.level, finding.FixSafe)
	if safety == finding.Unsafe {
		level = finding.FixUnsafe
	}
	if t.cautions[level] != nil {
		return t.cautions[level]
	}
	c := &caution{}
	t.cautions[level] = c
	for range maxRehearsals {
		rehearsal := t.run.newTree(new(newDocument(t.document.In, t.document.Document.Document)), t.original, level)
		rehearsal.cautions = [...]*caution{c, c, c}
		rehearsal.check()
		err := rehearsal.commit()
		if err == nil {
			return c
		}
		if shared, is := errors.AsType[*manifest.SharedError](err); is {
			c.anchors = append(c.anchors, shared.Anchors...)
		}
		c.tryEach = true
	}
	c.allAnchors = true
	return c
}

// commit turns the fixes into edits. If they cannot be written together, none counts as applied.
func (t *tree) commit() (err error) {
	if !t.document.IsBuilt() {
		t.document.edits, err = t.document.Splice(t.original, t.root, t.notes...)
	}
	for _, fix := range t.applied {
		if fix.Applied = err == nil; err != nil {
			fix.Withhold(err.Error())
		}
	}
	return err
}
