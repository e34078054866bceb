package rules

import (
	"cmp"
	"slices"
)

// Result is the outcome of a check.
type Result struct {
	// Findings are sorted by file and position. They include those that were fixed.
	Findings []Finding
	// Changes holds each file that a fix changed. Nothing is written to disk.
	Changes []Change
	// Workloads is filled when Options.Schedule is set.
	Workloads []Workload
	// Checked counts the objects validated against a schema, Skipped those that had none.
	Checked, Skipped int
}

// Change is the whole content of a file before and after its fixes, in the file's own encoding.
type Change struct {
	File          string
	Before, After []byte
	// Sensitive is set when a diff of the change could show a secret.
	Sensitive bool
}

// Count gives the number of findings of a severity that were not fixed.
func (r *Result) Count(severity Severity) int {
	count := 0
	for i := range r.Findings {
		if f := &r.Findings[i]; f.Severity == severity && !f.Fixed() {
			count++
		}
	}
	return count
}

// Merge adds the other results to r and sorts the findings.
func (r *Result) Merge(others ...*Result) {
	for _, other := range others {
		r.Findings = append(r.Findings, other.Findings...)
		r.Changes = append(r.Changes, other.Changes...)
		r.Workloads = append(r.Workloads, other.Workloads...)
		r.Checked += other.Checked
		r.Skipped += other.Skipped
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}
