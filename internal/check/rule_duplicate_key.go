package check

import (
	"fmt"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/repair"
)

func duplicateKeyRule() finding.Rule {
	return finding.Rule{
		ID:       "duplicate-key",
		Class:    finding.RepeatedKey,
		Severity: finding.Error,
		Summary:  "A key is written twice",
		Explanation: "The last copy wins, with no warning. It is an error when that erases a scheduling rule, and otherwise a " +
			"warning or a note. Copies that do not conflict are merged by an unsafe fix.",
		Faulty: `nodeSelector:
  pool: batch
nodeSelector:
  kubernetes.io/os: linux
`,
		Repaired: `nodeSelector:
  pool: batch
  kubernetes.io/os: linux
`,
	}
}

func describeDuplicate(root *manifest.Node, fault repair.Fault) finding.Finding {
	f := finding.Finding{
		Message:  nameOf(fault.Path) + " is written twice",
		Severity: finding.Note,
		Effect:   "Helm keeps the last copy, which loses nothing here; Kustomize and Flux refuse a repeated key.",
		Advice:   "Write the key once.",
	}
	if fault.Scheduling {
		f.Severity = finding.Warning
	}
	_, parent := manifest.At(root, fault.Path.Parent())
	for _, e := range manifest.WrittenEntries(parent) {
		if e.Name == fault.Path.LastKey() && !repair.Covers(fault.Value, e.Value) {
			f.Message = fmt.Sprintf("%s is written twice, and this copy erases the one on line %d", nameOf(fault.Path), e.Key.Line)
			f.Effect = "Kubernetes gets only the last copy, with no warning."
			f.Advice = "Write the key once, with what both copies hold."
			f.Severity = finding.Warning
			if fault.Scheduling || repair.HoldsScheduling(e.Value) {
				f.Severity = finding.Error
			}
			break
		}
	}
	return f
}
