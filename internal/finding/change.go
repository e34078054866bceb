package finding

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/secret"
)

// Change is the whole content of a file before and after its fixes, in the file's own encoding.
type Change struct {
	File          string
	Before, After []byte
	// Sensitive is set when a diff of the change could show a secret.
	Sensitive bool
}

// mergeEdits gives one change for each file. Several checks may edit one: releases share values,
// and a file may hold both a HelmRelease and a workload.
func mergeEdits(all []manifest.FileEdits, lines secretLines) ([]Change, error) {
	var files []manifest.FileEdits
	named := map[string][]int{}
	for _, more := range all {
		name := more.File.Name
		// A caller of the Go API may give two sources one name.
		n := slices.IndexFunc(named[name], func(at int) bool {
			return files[at].File == more.File || bytes.Equal(files[at].File.Text, more.File.Text)
		})
		if n < 0 {
			n, named[name], files = len(named[name]), append(named[name], len(files)), append(files, manifest.FileEdits{File: more.File})
		}
		merged := &files[named[name][n]]
		merged.Edits = append(merged.Edits, more.Edits...)
	}
	var changes []Change
	for _, f := range files {
		after, err := Edited(f)
		if err != nil {
			return nil, fmt.Errorf("cannot fix %s, so nothing was changed: %w; fix one target at a time", f.File.Name, err)
		}
		// A value may be known for a secret only under the key that a fix gives it.
		fixed, err := manifest.Decode(f.File.Name, after)
		sensitive := lines.inDiffOf(f.File, f.Edits) || err != nil || lines.inDiffOf(fixed, placedAfter(f.Edits))
		changes = append(changes, Change{f.File.Name, f.File.Data, after, sensitive})
	}
	return changes, nil
}

func (s secretLines) inDiffOf(file *manifest.File, edits []manifest.Edit) bool {
	const diffContext = 3
	return slices.ContainsFunc(Positioned(file, edits), func(e Edit) bool { return s.shownBy(file, e, diffContext) })
}

// placedAfter gives where the text of each edit stands once all are made.
func placedAfter(edits []manifest.Edit) []manifest.Edit {
	placed := slices.Compact(slices.SortedFunc(slices.Values(edits), func(a, b manifest.Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }))
	shift := 0
	for i, e := range placed {
		placed[i].Start, placed[i].End = e.Start+shift, e.Start+shift+len(e.Text)
		shift += len(e.Text) - (e.End - e.Start)
	}
	return placed
}

// Edited gives the content of a file after edits that several checks have made. Equal edits count once.
func Edited(e manifest.FileEdits) ([]byte, error) {
	if insertTogether(e.Edits) {
		return nil, manifest.ErrOverlap
	}
	return e.File.Apply(e.Edits)
}

// insertTogether reports whether different texts go to one place, where nothing says which comes first.
func insertTogether(edits []manifest.Edit) bool {
	inserted := map[int]string{}
	return slices.ContainsFunc(edits, func(e manifest.Edit) bool {
		if e.Start != e.End {
			return false
		}
		other, taken := inserted[e.Start]
		inserted[e.Start] = e.Text
		return taken && other != e.Text
	})
}

// SpareEncrypted turns the fixes of files that SOPS manages into suggestions. It comes before Finish.
func (r *Result) SpareEncrypted() {
	encrypted := map[string]bool{}
	r.Edits = slices.DeleteFunc(r.Edits, func(e manifest.FileEdits) bool {
		if _, known := encrypted[e.File.Name]; !known {
			encrypted[e.File.Name] = secret.IsEncrypted(e.File)
		}
		return encrypted[e.File.Name]
	})
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Fix != nil && encrypted[f.File] {
			f.Fix = f.Fix.Suggested()
			f.Fix.Description = "edit the file with sops, and " + f.Fix.Description
		}
	}
}

// Content gives what a file holds after the fixes, given what it held before.
func (r *Result) Content(name string, before []byte) []byte {
	if i := slices.IndexFunc(r.Changes, func(c Change) bool { return c.File == name }); i >= 0 {
		return r.Changes[i].After
	}
	return before
}
