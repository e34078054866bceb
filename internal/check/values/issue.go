package values

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// issue is a finding with what it takes to act on it.
type issue struct {
	finding.Finding
	// claim is the edit that may end the fault. Its remedy is known once the pass has proved it.
	claim *fix.Claim
	// blamed is the document at fault, when the fault is the chart's own.
	blamed *rendered.Document
	// alsoAbout holds the keys that it speaks of beside the one at its place.
	alsoAbout []manifest.Path
	// wants is the type that the advice asks the value to have, if it is known.
	wants manifest.Type
	// caveat is the end of the advice, which holds wherever the value is given.
	caveat string
	// idleBecause is set if a value has no effect in this release. The notes among those are shown as one.
	idleBecause string
}

func newIssue(rule finding.Rule, severity finding.Severity, place finding.Place, message string) issue {
	i := issue{Finding: rule.Finding(finding.Finding{Severity: severity, Message: message})}
	i.moveTo(place)
	return i
}

// moveTo points the finding at a value.
func (i *issue) moveTo(place finding.Place) { i.Place, i.Origin.Cause = place, finding.InValues }

// about names the object that a finding concerns: the first of those that have the fault and do not ignore it.
func (i *issue) about(documents ...*rendered.Document) {
	d := documents[max(0, slices.IndexFunc(documents, func(d *rendered.Document) bool { return !finding.Covers(finding.IgnoredBy(d.Root()), i.Rule) }))]
	i.Object, i.Template, i.Origin.Ignored = d.Object(), usage.ShortName(d.Template), finding.IgnoredBy(d.Root())
}

func documentsOf(blocks []rendered.Block) []*rendered.Document {
	documents := make([]*rendered.Document, len(blocks))
	for i, b := range blocks {
		documents[i] = b.Document
	}
	return documents
}

// remedy is nil unless a render has shown an edit to end the fault. None is made that the report could not tell of.
func (i *issue) remedy() *fix.Remedy {
	if i.claim == nil || i.Secret {
		return nil
	}
	return i.claim.Remedy
}

// offerFixes proves the claims that are still open, all together, and gives each finding its fix.
func (p *pass) offerFixes(issues []issue) {
	var open []*fix.Claim
	for _, i := range issues {
		if i.claim != nil && i.claim.Remedy == nil && !slices.Contains(open, i.claim) {
			open = append(open, i.claim)
		}
	}
	p.fixes.Prove(open...)
	for n := range issues {
		i := &issues[n]
		r := i.remedy()
		if r == nil {
			i.Fix = i.Fix.Suggested()
			continue
		}
		i.Fix = new(r.Fix)
		for _, change := range r.Changes {
			if change.File.Name == i.File {
				i.Fix.Edits = append(i.Fix.Edits, finding.Positioned(change.File, change.Edits)...)
			}
		}
	}
}

// isIgnoredByItsPods reports whether every workload that a value could be meant for has the annotation that ignores a
// finding: the one that is named for its component, or else all those of its chart.
func isIgnoredByItsPods(v *rendered.Result, i *issue) bool {
	scope := v.Usage.ScopeOf(i.Path).Keys
	workloads := slices.DeleteFunc(v.Workloads(), func(d *rendered.Document) bool {
		keys := v.Usage.ScopeHolding(d.Template).Keys
		return len(keys) < len(scope) || !slices.Equal(keys[:len(scope)], scope)
	})
	if own := slices.DeleteFunc(slices.Clone(workloads), func(d *rendered.Document) bool { return !rendered.IsNamedFor(d, i.Path.Parent().LastKey()) }); len(own) > 0 {
		workloads = own
	}
	return len(workloads) > 0 && !slices.ContainsFunc(workloads, func(d *rendered.Document) bool { return !finding.Covers(finding.IgnoredBy(d.Root()), i.Rule) })
}
