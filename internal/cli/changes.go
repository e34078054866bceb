package cli

import (
	"fmt"
	"os"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/internal/safefile"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

// applyChanges writes the repaired files. What came from stdin goes to stdout, whole or not at all.
func (j *job) applyChanges(result *finding.Result, stdin *files.File) error {
	var replacements []safefile.Replacement
	for _, change := range result.Changes {
		if change.File != files.StdinName {
			replacements = append(replacements, safefile.Replacement{Path: change.File, Before: change.Before, After: change.After})
		}
	}
	if err := j.interrupts.whole(func() error { return safefile.Replace(replacements) }); err != nil {
		return err
	}
	if stdin == nil {
		return j.conclude(result, j.stdout)
	}
	if err := j.conclude(result, j.stderr); err != nil {
		return err
	}
	return j.print(result.Content(stdin.Name, stdin.Data))
}

// showChanges prints the repairs as a diff. No file changes, so every finding remains.
func (j *job) showChanges(result *finding.Result) error {
	for _, f := range result.Findings {
		if f.Fix != nil {
			f.Fix.Applied = false
		}
	}
	err := j.conclude(result, j.stderr)
	for _, change := range result.Changes {
		if err := j.print(j.diff(change, j.stdout)); err != nil {
			return err
		}
	}
	return err
}

func (j *job) diff(change finding.Change, to *os.File) []byte {
	if change.Sensitive {
		return fmt.Appendf(nil, "# %s would change; its diff could show a secret\n", report.Escape(change.File))
	}
	diff := report.Diff(change.File, files.AsUTF8(change.Before), files.AsUTF8(change.After))
	if color := j.flags.color.allows(to); color || isTerminal(to) {
		return report.DiffForTerminal(diff, color)
	}
	return diff
}
