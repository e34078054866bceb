package gitops

import (
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/rules"
)

// tracer moves findings in built objects to the base or patch that caused them. Where that file has the same
// fault on its own, the finding of the file takes over, with its excerpt and its fix.
type tracer struct {
	opts rules.Options
	// alone holds the check of each such file, in the order of files.
	alone     map[*repo.File]*rules.Result
	files     []*repo.File
	confirmed map[*rules.Finding]bool
	rest      []rules.Finding
}

func newTracer(opts rules.Options) *tracer {
	opts.Cluster, opts.Schedule = nil, false
	return &tracer{opts: opts, alone: map[*repo.File]*rules.Result{}, confirmed: map[*rules.Finding]bool{}}
}

func (t *tracer) add(finding rules.Finding, object *repo.Object) error {
	origin := object.Written(pathOf(finding))
	file := origin.Document.Owner
	if t.alone[file] == nil {
		alone, err := rules.Check([]rules.Source{{Name: file.Name, Data: file.Data}}, t.opts)
		if err != nil {
			return err
		}
		t.alone[file], t.files = alone, append(t.files, file)
	}
	for i, own := range t.alone[file].Findings {
		if own.Rule == finding.Rule && own.Path == finding.Path && file.DocumentAt(own.Line) == origin.Document {
			t.confirmed[&t.alone[file].Findings[i]] = true
			return nil
		}
	}
	finding.Fix = suggested(finding.Fix)
	t.rest = append(t.rest, origin.Place(finding))
	return nil
}

func (t *tracer) result() *rules.Result {
	result := &rules.Result{Findings: judged(t.rest, t.opts.Policy)}
	for _, file := range t.files {
		alone, editable := t.alone[file], !file.Encrypted
		for i, finding := range alone.Findings {
			editable = editable && (t.confirmed[&alone.Findings[i]] || !finding.Fixed())
		}
		for i, finding := range alone.Findings {
			if !editable {
				finding.Fix = suggested(finding.Fix)
			}
			if t.confirmed[&alone.Findings[i]] {
				result.Findings = append(result.Findings, finding)
			}
		}
		if editable {
			result.Changes = append(result.Changes, alone.Changes...)
		}
	}
	return result
}
