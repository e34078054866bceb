package chartcheck

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/rules"
)

// Outcome is the result of checking one release. Its Changes stay empty: Combine makes them.
type Outcome struct {
	rules.Result
	ChartFaults []ChartFault

	// stack is the values after their fixes.
	stack   *layer.Stack
	changes []layer.Change
}

// ChartFault is an object with faults of the chart's own that have one repair.
type ChartFault struct {
	// Findings are indexes into Outcome.Findings.
	Findings []int
	Object   rules.Object
	Hook     bool
	// Before and After are the whole object, as rendered and as repaired.
	Before, After *manifest.Node
}

// Edit adds edits of the caller's own, for Combine to make with the others.
func (o *Outcome) Edit(document *manifest.Document, edits []manifest.Edit) {
	o.changes = append(o.changes, layer.Change{File: document.File, Edits: edits})
}

// conclude reports what was fixed and what is left.
func (c *checker) conclude(last *diagnosis, fixed []issue) *Outcome {
	o := &Outcome{Result: last.result, stack: last.stack}
	if len(fixed) > 0 {
		o.changes = last.stack.Changes()
	}
	issues := slices.Concat(fixed, last.issues)
	for _, i := range issues {
		o.Findings = append(o.Findings, i.Finding)
	}
	if len(issues) > 0 && last.stack != nil {
		o.ChartFaults = c.chartFaults(issues)
		redactor := last.stack.Redactor()
		for i := range o.Findings {
			redact(&o.Findings[i], redactor)
		}
	}
	return o
}

func (c *checker) chartFaults(issues []issue) []ChartFault {
	var faults []ChartFault
	var documents []*document
	for n, i := range issues {
		if i.blamed == nil || i.Fix == nil {
			continue
		}
		at := slices.Index(documents, i.blamed)
		if at < 0 {
			at, documents = len(documents), append(documents, i.blamed)
			faults = append(faults, ChartFault{Object: i.Object, Hook: i.blamed.Hook, Before: i.blamed.root, After: c.repaired(i.blamed)})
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

// repaired gives a document with all its fixes made, or nil if it has none.
func (c *checker) repaired(d *document) *manifest.Node {
	opts := rules.Options{KubeVersion: c.opts.KubeVersion, CRDs: c.opts.CRDs, Policy: c.opts.Policy, Fix: rules.FixUnsafe}
	result, err := rules.Check([]rules.Source{{Name: c.chart.fileOf(d.Template).Name, Data: []byte(d.Text)}}, opts)
	if err != nil || len(result.Changes) == 0 {
		return nil
	}
	root, _ := parseDocument(result.Changes[0].After)
	return root
}

// Combine merges outcomes into one result, with one Change for each file. A source that several releases share is
// edited only if they all want it to read the same. Equal findings are reported once.
func Combine(outcomes ...*Outcome) (*rules.Result, error) {
	disputed := disputedSources(outcomes)
	files, edits := map[string]*manifest.File{}, map[string][]manifest.Edit{}
	results := make([]*rules.Result, len(outcomes))
	for i, o := range outcomes {
		results[i] = &o.Result
		if o.edits(disputed) {
			o.withdrawFixes()
			continue
		}
		for _, change := range o.changes {
			files[change.File.Name] = change.File
			edits[change.File.Name] = append(edits[change.File.Name], change.Edits...)
		}
	}
	result := &rules.Result{}
	result.Merge(results...)
	result.Findings = withoutRepeats(result.Findings)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		change, err := newChange(files[name], edits[name])
		if err != nil {
			return nil, fmt.Errorf("fix %s: %w", name, err)
		}
		result.Changes = append(result.Changes, change)
	}
	return result, nil
}

// disputedSources gives the sources that two releases want to read differently.
func disputedSources(outcomes []*Outcome) map[layer.ID]bool {
	disputed, readings := map[layer.ID]bool{}, map[layer.ID]string{}
	if !slices.ContainsFunc(outcomes, func(o *Outcome) bool { return len(o.changes) > 0 }) {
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
	return len(o.changes) > 0 && o.stack != nil && slices.ContainsFunc(o.stack.Edited(), func(id layer.ID) bool { return sources[id] })
}

func (o *Outcome) withdrawFixes() {
	for i := range o.Findings {
		if f := &o.Findings[i]; f.Fixed() {
			f.Fix = asSuggestion(f.Fix)
			f.Advice = sentences(f.Advice, "Another release shares these values and needs them to read otherwise, so they were left as they are.")
		}
	}
}

func withoutRepeats(findings []rules.Finding) []rules.Finding {
	type identity struct {
		file, rule, message string
		line, column        int
		object              rules.Object
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(findings, func(f rules.Finding) bool {
		id := identity{f.File, f.Rule, f.Message, f.Line, f.Column, f.Object}
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}

func newChange(file *manifest.File, edits []manifest.Edit) (rules.Change, error) {
	before, err := file.Apply(nil)
	if err != nil {
		return rules.Change{}, err
	}
	after, err := file.Apply(edits)
	sensitive := bytes.Contains(file.Text, []byte("kind: Secret")) || slices.ContainsFunc(edits, func(e manifest.Edit) bool {
		return diffShowsSecret(file, e)
	})
	return rules.Change{File: file.Name, Before: before, After: after, Sensitive: sensitive}, err
}

// diffShowsSecret reports whether a credential may stand in the lines that a diff shows for an edit.
func diffShowsSecret(file *manifest.File, edit manifest.Edit) bool {
	const context = 3
	first, _ := file.Position(edit.Start)
	last, _ := file.Position(max(edit.Start, edit.End-1))
	for line := max(first-context, 1); line <= last+context; line++ {
		if layer.MayShowSecret(file, line) {
			return true
		}
	}
	return false
}
