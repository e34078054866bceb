package pipeline

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
	"github.com/helm-affinity/helm-affinity/internal/workspace/repo"
)

// tracer moves findings in built objects to the base or patch that caused them. Where that file has the same
// fault on its own, the finding of the file takes over, with its excerpt and its fix.
type tracer struct {
	opts check.Options
	// written holds the files that are also deployed as they are, and so have a check of their own.
	written map[string]*files.File
	// alone holds the findings of each file on its own, and order the files as they were met.
	alone map[*files.File][]finding.Finding
	order []*files.File
	// bases holds the documents that objects are built on, unless a fault of the built object is left unexplained.
	bases     map[*files.Document]bool
	confirmed map[*finding.Finding]bool
	patches   []*faultyPatch
	rest      []finding.Finding
}

func newTracer(opts check.Options, written map[string]*files.File) *tracer {
	opts.Cluster, opts.Schedule, opts.Placement = nil, false, nil
	return &tracer{
		opts: opts, written: written,
		alone: map[*files.File][]finding.Finding{}, bases: map[*files.Document]bool{}, confirmed: map[*finding.Finding]bool{},
	}
}

func (t *tracer) checkAlone(file *files.File) error {
	if _, known := t.alone[file]; known {
		return nil
	}
	opts := t.opts
	opts.Fix = finding.FixNone
	alone, err := check.Run([]check.Input{file.Input()}, opts)
	if err == nil {
		t.alone[file], t.order = alone.Findings, append(t.order, file)
	}
	return err
}

func (t *tracer) addBase(object *repo.Object) error {
	if base := object.Origins[0]; base.Node != nil && t.written[object.File().Name] == nil {
		t.bases[base.Document] = true
		return t.checkAlone(object.File())
	}
	return nil
}

func (t *tracer) add(f finding.Finding, object *repo.Object) error {
	origin := object.Written(f.Path)
	file := origin.Document.Owner
	if f.Class == finding.OffPool {
		// The base may serve overlays that belong elsewhere, so where to add it is the user's choice.
		f.Fix = f.Fix.Suggested()
		t.rest = append(t.rest, origin.Place(f))
		return nil
	}
	if err := t.checkAlone(file); err != nil {
		return err
	}
	path := origin.Path.Join(f.Path[len(origin.Under):])
	for i, own := range t.alone[file] {
		if own.Rule == f.Rule && slices.Equal(own.Path, path) && file.DocumentAt(own.Line) == origin.Document {
			t.confirmed[&t.alone[file][i]] = true
			return nil
		}
	}
	delete(t.bases, origin.Document)
	if patch, inPatch := object.PatchOf(origin); inPatch && !file.Encrypted {
		t.faultyPatch(object, patch).add(f)
		return nil
	}
	f.Fix = f.Fix.Suggested()
	t.rest = append(t.rest, origin.Place(f))
	return nil
}

func (t *tracer) faultyPatch(object *repo.Object, patch repo.Origin) *faultyPatch {
	// The findings of one object come together.
	for _, p := range slices.Backward(t.patches) {
		if p.object != object {
			break
		} else if p.Node == patch.Node {
			return p
		}
	}
	t.patches = append(t.patches, &faultyPatch{Origin: patch, object: object})
	return t.patches[len(t.patches)-1]
}

func (t *tracer) result() (*finding.Result, error) {
	result := &finding.Result{Findings: t.rest}
	for _, p := range t.patches {
		result.Add(p.mend(t.opts))
	}
	for _, file := range t.order {
		opts, anyConfirmed := t.opts, false
		opts.Policy.Ignore = slices.Clip(opts.Policy.Ignore)
		for i, f := range t.alone[file] {
			if t.confirmed[&t.alone[file][i]] {
				anyConfirmed = true
				continue
			}
			if f.Fix != nil {
				opts.Policy.Ignore = append(opts.Policy.Ignore, ignoreOf(f))
			}
			if document := file.DocumentAt(f.Line); t.bases[document] && f.Severity == finding.Error && holdsInAPart(f) && !isUnknown(document.Root(), f.Path) {
				result.Findings = append(result.Findings, asNoteOfBase(f))
			}
		}
		if !anyConfirmed {
			continue
		}
		// Only what a build has confirmed is fixed.
		fixed, err := check.Run([]check.Input{file.Input()}, opts)
		if err != nil {
			return result, err
		}
		result.Add(t.confirmedOf(file, fixed))
	}
	return result, nil
}

// confirmedOf keeps, of another check of a file, the findings that a build has confirmed and those that their fix uncovers.
func (t *tracer) confirmedOf(file *files.File, checked *finding.Result) *finding.Result {
	kept := &finding.Result{}
	if !file.Encrypted && t.written[file.Name] == nil {
		kept.Edits = checked.Edits
	}
	for _, f := range checked.Findings {
		at := slices.IndexFunc(t.alone[file], func(own finding.Finding) bool {
			return own.Rule == f.Rule && own.Line == f.Line && slices.Equal(own.Path, f.Path)
		})
		if file.Encrypted {
			f.Fix = f.Fix.Suggested()
		}
		if at >= 0 && t.confirmed[&t.alone[file][at]] || at < 0 && f.Fixed() {
			kept.Findings = append(kept.Findings, f)
		}
	}
	return kept
}
