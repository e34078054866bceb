package values

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Outcome is the result of checking one release. Its Edits hold only if Combine agrees.
type Outcome struct {
	finding.Result
	ChartFaults []ChartFault

	// stack is the values after their fixes.
	stack *layer.Stack
}

// ChartFault is an object with faults of the chart's own that have one repair.
type ChartFault struct {
	// Findings are indexes into Outcome.Findings.
	Findings []int
	Object   finding.Object
	// Before and After are the whole object, as rendered and as repaired.
	Before, After *manifest.Node
}

// conclude reports what was fixed and what is left.
func conclude(last *diagnosis, fixed []issue) *Outcome {
	o := &Outcome{Result: last.Totals, stack: last.Stack}
	if len(fixed) > 0 {
		o.Edits = last.Stack.Changes()
	}
	issues := slices.Concat(fixed, last.issues)
	for _, i := range issues {
		o.Findings = append(o.Findings, i.Finding)
	}
	if last.Stack != nil {
		o.ChartFaults = chartFaults(issues, last.Options)
	}
	o.attribute(last.Renderer)
	return o
}

// attribute tells the findings and the workloads which release they are of, and which secrets are behind them.
func (o *Outcome) attribute(renderer *rendered.Renderer) {
	if o.stack == nil || len(o.Findings)+len(o.Workloads) == 0 {
		return
	}
	values := o.stack.Secrets()
	values.AddPublic(renderer.Name)
	if renderer.Chart != nil {
		values.AddPublic(renderer.Chart.Name())
		for _, template := range renderer.Usage.Files {
			values.AddPublic(string(template.Data))
		}
	}
	secrets := values.Private()
	for i := range o.Findings {
		origin := &o.Findings[i].Origin
		origin.Release, origin.Secrets = &o.Result, slices.Concat(origin.Secrets, secrets)
	}
	for i := range o.Workloads {
		o.Workloads[i].Secrets = secrets
	}
}

func chartFaults(issues []issue, opts check.Options) []ChartFault {
	var faults []ChartFault
	var documents []*rendered.Document
	for n, i := range issues {
		if i.blamed == nil || i.Fix == nil {
			continue
		}
		at := slices.Index(documents, i.blamed)
		if at < 0 {
			at, documents = len(documents), append(documents, i.blamed)
			faults = append(faults, ChartFault{Object: i.Object, Before: i.blamed.Root(), After: check.Repaired(i.blamed.Document, opts)})
		}
		faults[at].Findings = append(faults[at].Findings, n)
	}
	// A repair that also covers up a faulty value would hide every later edit of that value.
	return slices.DeleteFunc(faults, func(f ChartFault) bool {
		return f.After == nil || slices.ContainsFunc(issues, func(i issue) bool {
			return i.Object == f.Object && i.blamed == nil && i.Fix != nil && !i.Fixed()
		})
	})
}

// Combine gives the outcomes as one result. A source that several releases share is edited only if they all want it
// to read the same.
func Combine(outcomes ...*Outcome) *finding.Result {
	disputed, result := disputedSources(outcomes), &finding.Result{}
	for _, o := range outcomes {
		if o.edits(disputed) {
			o.withdrawFixes()
		}
		result.Add(&o.Result)
	}
	slices.SortStableFunc(result.Edits, func(a, b manifest.FileEdits) int { return strings.Compare(a.File.Name, b.File.Name) })
	return result
}

// disputedSources gives the sources that two releases want to read differently.
func disputedSources(outcomes []*Outcome) map[layer.ID]bool {
	disputed, readings := map[layer.ID]bool{}, map[layer.ID]string{}
	if !slices.ContainsFunc(outcomes, func(o *Outcome) bool { return len(o.Edits) > 0 }) {
		return disputed
	}
	for _, o := range outcomes {
		if o.stack == nil {
			continue
		}
		for id, reading := range o.stack.Readings() {
			if other, seen := readings[id]; seen && other != reading {
				disputed[id] = true
			}
			readings[id] = reading
		}
	}
	return disputed
}

func (o *Outcome) edits(sources map[layer.ID]bool) bool {
	return len(o.Edits) > 0 && o.stack != nil && slices.ContainsFunc(o.stack.Edited(), func(id layer.ID) bool { return sources[id] })
}

func (o *Outcome) withdrawFixes() {
	o.Edits = nil
	for i := range o.Findings {
		if f := &o.Findings[i]; f.Fixed() {
			f.Fix = f.Fix.Suggested()
			f.Advice = finding.Sentences(f.Advice, "Another release shares these values and needs them to read otherwise, so they were left as they are.")
		}
	}
}
