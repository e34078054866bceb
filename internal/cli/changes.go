package cli

import (
	"bytes"
	"fmt"
	"os"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/internal/safefile"
	"github.com/helm-affinity/helm-affinity/rules"
)

// joinChanges leaves one change a file. There can be several when charts share a values file,
// or when a file holds both a HelmRelease and a workload.
func joinChanges(changes []rules.Change) ([]rules.Change, error) {
	var joined []rules.Change
	index := map[string]int{}
	for _, change := range changes {
		file := realPath(change.File)
		i, seen := index[file]
		if !seen {
			index[file] = len(joined)
			joined = append(joined, change)
			continue
		}
		after, ok := mergeEdits(joined[i], change)
		if !ok {
			return nil, fmt.Errorf("two targets need different repairs of %s, so nothing was changed: fix one target at a time", change.File)
		}
		joined[i].After = after
		joined[i].Sensitive = joined[i].Sensitive || change.Sensitive
	}
	return joined, nil
}

// mergeEdits refuses edits that so much as touch, since each was proved without the other.
func mergeEdits(a, b rules.Change) (after []byte, ok bool) {
	before := string(a.Before)
	edits := slices.Concat(udiff.Lines(before, string(a.After)), udiff.Lines(before, string(b.After)))
	udiff.SortEdits(edits)
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		if edits[i].Start <= edits[i-1].End {
			return nil, false
		}
	}
	after, err := udiff.ApplyBytes(a.Before, edits)
	return after, err == nil && bytes.Equal(a.Before, b.Before)
}

// spareEncrypted turns the fixes of files that SOPS manages into suggestions, since any edit breaks their checksum.
func spareEncrypted(result *rules.Result) {
	spared := map[string]bool{}
	result.Changes = slices.DeleteFunc(result.Changes, func(change rules.Change) bool {
		spared[change.File] = isEncrypted(change.Before)
		return spared[change.File]
	})
	for i, finding := range result.Findings {
		if finding.Fix != nil && spared[finding.File] {
			result.Findings[i].Fix = &rules.Fix{
				Safety:      rules.Suggestion,
				Description: "edit the file with sops, and " + finding.Fix.Description,
				Candidates:  finding.Fix.Candidates,
			}
		}
	}
}

func isEncrypted(data []byte) bool {
	file, err := manifest.Decode("", data)
	if err != nil {
		return false
	}
	for document := range file.Documents() {
		if !bytes.Contains(document.Text, []byte("sops")) {
			continue
		}
		if root, err := document.Parse(); err == nil && manifest.Get(root, "sops", "mac") != nil {
			return true
		}
	}
	return false
}

// applyChanges writes the repaired files. What came from stdin goes to stdout, whole or not at all.
func (j *job) applyChanges(result *rules.Result, stdin *rules.Source) error {
	var replacements []safefile.Replacement
	for _, change := range result.Changes {
		if change.File != stdinName {
			replacements = append(replacements, safefile.Replacement{Path: change.File, Before: change.Before, After: change.After})
		}
	}
	if err := safefile.Replace(replacements); err != nil {
		return err
	}
	if stdin == nil {
		return j.conclude(result, j.stdout)
	}
	if err := j.conclude(result, j.stderr); err != nil {
		return err
	}
	return j.print(repaired(*stdin, result))
}

// repaired gives the content of a source after the fixes.
func repaired(source rules.Source, result *rules.Result) []byte {
	i := slices.IndexFunc(result.Changes, func(change rules.Change) bool { return change.File == source.Name })
	if i < 0 {
		return source.Data
	}
	return result.Changes[i].After
}

// showChanges prints the repairs as a diff. No file changes, so every finding remains.
func (j *job) showChanges(result *rules.Result) error {
	for _, finding := range result.Findings {
		if finding.Fix != nil {
			finding.Fix.Applied = false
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

func (j *job) diff(change rules.Change, to *os.File) []byte {
	if change.Sensitive {
		return fmt.Appendf(nil, "# %s would change; its diff could show a secret\n", report.Escape(change.File))
	}
	diff := report.Diff(change.File, asUTF8(change.Before), asUTF8(change.After))
	if color := j.flags.color.allows(to); color || isTerminal(to) {
		return report.DiffForTerminal(diff, color)
	}
	return diff
}
