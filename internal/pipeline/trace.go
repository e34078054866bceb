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
	// alone holds the check of each such file, and order the files as they were met.
	alone     map[*files.File]*finding.Result
	order     []*files.File
	confirmed map[*finding.Finding]bool
	rest      []finding.Finding
}

func newTracer(opts check.Options) *tracer {
	opts.Cluster, opts.Schedule = nil, false
	return &tracer{opts: opts, alone: map[*files.File]*finding.Result{}, confirmed: map[*finding.Finding]bool{}}
}

func (t *tracer) add(f finding.Finding, object *repo.Object) error {
	origin := object.Written(f.Path)
	file := origin.Document.Owner
	if t.alone[file] == nil {
		alone, err := check.Run([]check.Input{file.Input()}, t.opts)
		if err != nil {
			return err
		}
		t.alone[file], t.order = alone, append(t.order, file)
	}
	for i, own := range t.alone[file].Findings {
		if own.Rule == f.Rule && slices.Equal(own.Path, f.Path) && file.DocumentAt(own.Line) == origin.Document {
			t.confirmed[&t.alone[file].Findings[i]] = true
			return nil
		}
	}
	f.Fix = f.Fix.Suggested()
	t.rest = append(t.rest, origin.Place(f))
	return nil
}

func (t *tracer) result() *finding.Result {
	result := &finding.Result{Findings: t.rest}
	for _, file := range t.order {
		alone, editable := t.alone[file], !file.Encrypted
		for i, f := range alone.Findings {
			editable = editable && (t.confirmed[&alone.Findings[i]] || !f.Fixed())
		}
		for i, f := range alone.Findings {
			if !editable {
				f.Fix = f.Fix.Suggested()
			}
			if t.confirmed[&alone.Findings[i]] {
				result.Findings = append(result.Findings, f)
			}
		}
		if editable {
			result.Edits = append(result.Edits, alone.Edits...)
		}
	}
	return result
}
