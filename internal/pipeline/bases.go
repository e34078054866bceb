package pipeline

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// asNoteOfBase words an error of a base that no overlay deploys. Checking the base alone would show it, so checking more does too.
func asNoteOfBase(f finding.Finding) finding.Finding {
	f.Severity, f.Fix, f.Effect = finding.Note, f.Fix.Suggested(), "Each overlay that was checked replaces or completes this, but a new one may not."
	return f
}

func isBase(c *releaseCheck) bool { return c.Replaced != nil }

// keepNotesOfBases leaves, of the check of a release's base, the errors in the values that its overlays replace.
func keepNotesOfBases(checks []*releaseCheck) {
	for _, base := range checks {
		if !isBase(base) {
			continue
		}
		notes := &values.Outcome{}
		for _, f := range base.outcome.Findings {
			isReported := slices.ContainsFunc(checks, func(c *releaseCheck) bool {
				return !isBase(c) && slices.ContainsFunc(c.outcome.Findings, func(other finding.Finding) bool { return other.Location() == f.Location() })
			})
			if f.Severity == finding.Error && !isReported && slices.ContainsFunc(base.Replaced, func(at manifest.Path) bool { return base.holds(at, f) }) {
				notes.Findings = append(notes.Findings, asNoteOfBase(f))
			}
		}
		base.outcome, base.findings = notes, nil
	}
}

// holds reports whether a finding stands in the value at a path of the release's object, which ends in the keys of the values.
func (c *releaseCheck) holds(at manifest.Path, f finding.Finding) bool {
	for keys := at; len(keys) > 0; keys = keys[1:] {
		if f.Path.HasPrefix(keys) {
			return f.File == c.Object.File().Name
		}
	}
	return false
}
