package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/repair"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// repair reports the object's faults of shape, applies the fixes that the options allow,
// and inspects what results.
func (o *object) repair() []*pod {
	var found []finding.Finding
	var explained []manifest.Path
	_, repaired := repair.Plan(o.root, o.shape, repair.Options{
		Pinned: o.someVersionHas,
		Accept: func(r *repair.Repair) bool {
			findings, applied := o.weigh(r)
			found = append(found, findings...)
			if !applied && len(findings) > 0 && len(r.Readings) == 1 && r.Faults[0].Problem == repair.Incomplete {
				explained = append(explained, r.Faults[0].Block)
			}
			return applied
		},
	})
	if repaired != o.root {
		o.root, o.tree.root = repaired, manifest.With(o.tree.root, o.path, repaired)
	}
	pods := o.inspect()
	// The server's complaint about half of a split item would only repeat the finding that explains it.
	o.pending = slices.DeleteFunc(o.pending, func(f finding.Finding) bool { return o.isWithin(f.Path, explained) })
	for _, f := range found {
		o.add(f)
	}
	return pods
}

func (o *object) isWithin(path manifest.Path, blocks []manifest.Path) bool {
	return slices.ContainsFunc(blocks, path[len(o.path):].HasPrefix)
}

// weigh gives the findings for a repair, and applies it if it may.
func (o *object) weigh(r *repair.Repair) (findings []finding.Finding, applied bool) {
	ignored := false
	for _, faults := range groupStrays(worthReporting(r)) {
		rule, f := o.describe(r, faults)
		if isFull(findings, cmp.Or(f.Severity, rule.Severity)) {
			continue
		}
		if f, keep := o.complete(rule, r.Before, faults[0].Path, f); keep {
			findings = append(findings, f)
		} else {
			ignored = true
		}
	}
	if len(findings) == 0 || len(r.Readings) == 0 {
		return findings, false
	}
	fix := newFix(r)
	for i := range findings {
		findings[i].Fix = fix
	}
	if ignored && fix.Safety != finding.Suggestion {
		fix.Withhold("it would also change what you ignore")
	}
	if len(r.Readings) == 1 && !ignored {
		findings = append(findings, o.vet(r.Readings[0], fix)...)
	}
	if !o.Fix.Allows(fix.Safety) {
		return findings, false
	}
	o.applied = append(o.applied, fix)
	if o.PostRender {
		for _, changed := range r.Readings[0].Changed {
			o.notes = append(o.notes, manifest.Note{Path: o.path.Join(changed), Text: "repaired by helm-affinity: " + findings[0].Rule})
		}
	}
	return findings, true
}

// worthReporting leaves out the faults that merely follow from another.
func worthReporting(r *repair.Repair) []repair.Fault {
	isGap := func(f repair.Fault) bool { return f.Problem == schema.MissingField || f.Problem == repair.Incomplete }
	faults := slices.DeleteFunc(slices.Clone(r.Faults), isPlaceholder)
	switch causes := slices.DeleteFunc(slices.Clone(faults), isGap); {
	case len(r.Readings) == 0:
		// With no repair to offer, an incomplete item is the server rules' to explain.
		return slices.DeleteFunc(faults, func(f repair.Fault) bool { return f.Problem == repair.Incomplete })
	case slices.ContainsFunc(causes, func(f repair.Fault) bool { return f.Scheduling && f.Problem != schema.RefusedNull }):
		return causes
	case len(causes) == 0 && len(faults) > 0 && r.Tier != repair.Suggestion:
		return faults[:1] // The other gaps are the other pieces of a split item.
	default:
		return faults
	}
}

// isPlaceholder reports whether a fault is a scalar that the operator may fill in itself, as Argo Workflows and Tekton do.
func isPlaceholder(f repair.Fault) bool {
	if !f.Assumed || f.Problem != schema.NotInEnum && (f.Problem != schema.WrongType || f.Type.Kind != schema.Integer) {
		return false
	}
	text := manifest.Text(f.Value)
	return (strings.Contains(text, "{{") || strings.Contains(text, "$(")) && !namesHelmObject(text)
}

// groupStrays gives the faults one finding's worth at a time: keys that strayed together are one mistake.
func groupStrays(faults []repair.Fault) [][]repair.Fault {
	together := func(a, b repair.Fault) bool {
		return a.Problem == schema.UnknownKey && b.Problem == schema.UnknownKey && slices.Equal(a.Path.Parent(), b.Path.Parent()) &&
			len(a.Homes) == 1 && len(b.Homes) == 1 && slices.Equal(a.Homes[0].Parent(), b.Homes[0].Parent())
	}
	var groups [][]repair.Fault
	for _, f := range faults {
		if last := len(groups) - 1; last >= 0 && together(groups[last][0], f) {
			groups[last] = append(groups[last], f)
		} else {
			groups = append(groups, []repair.Fault{f})
		}
	}
	return groups
}

func newFix(r *repair.Repair) *finding.Fix {
	fix := &finding.Fix{Safety: [...]finding.Safety{repair.Safe: finding.Safe, repair.Unsafe: finding.Unsafe, repair.Suggestion: finding.Suggestion}[r.Tier]}
	var descriptions []string
	for _, reading := range r.Readings {
		descriptions = append(descriptions, strings.Join(reading.Steps, "; "))
		if text := candidate(reading); text != "" {
			fix.Candidates = append(fix.Candidates, text)
		}
	}
	fix.Description = strings.Join(descriptions, "; or ")
	return fix
}

// candidate writes the parts that a reading changed.
func candidate(reading repair.Reading) string {
	var text strings.Builder
	for _, path := range reading.Changed {
		if _, value := manifest.At(reading.Root, path); value != nil {
			text.WriteString(manifest.Format(manifest.With(nil, manifest.Keys(path.LastKey()), value)))
		}
	}
	return text.String()
}

// vet holds a fix to the rules, the cluster and the file's text, and lowers its safety if it fails.
// It gives the errors that the repaired blocks would still have.
func (o *object) vet(reading repair.Reading, fix *finding.Fix) []finding.Finding {
	trial := *o
	trial.root = reading.Root
	pods := trial.inspect()
	remaining := slices.DeleteFunc(trial.pending, func(f finding.Finding) bool { return !isError(f) || !o.isWithin(f.Path, reading.Changed) })
	if len(remaining) > 0 {
		fix.Withhold("that leaves an error: " + remaining[0].Message)
		return slices.DeleteFunc(remaining, o.alreadyFound)
	}
	if fix.Safety == finding.Suggestion {
		fix.Withhold("something else may have been meant")
		return nil
	}
	var err error
	if fix.Edits, err = o.try(o.path, reading.Root); err != nil {
		fix.Withhold(err.Error())
		return nil
	}
	for _, p := range pods {
		if !p.isChangedBy(reading) {
			continue
		}
		if fix.Safety == finding.Safe && o.Cluster != nil && o.Cluster.leavesPending(p) {
			fix.Safety = finding.Unsafe
			fix.Description += finding.LeavesPending
		} else if p.hasHardRuleIn(reading) {
			fix.Description += finding.SwitchesOnHardRule
		}
		break
	}
	return nil
}

func (o *object) alreadyFound(f finding.Finding) bool {
	return slices.ContainsFunc(o.pending, func(other finding.Finding) bool {
		return other.Rule == f.Rule && other.Line == f.Line && (!o.document.IsBuilt() || slices.Equal(other.Path, f.Path))
	})
}

func (p *pod) isChangedBy(reading repair.Reading) bool {
	return slices.ContainsFunc(reading.Changed, func(changed manifest.Path) bool { return changed.HasPrefix(p.path) })
}

// hasHardRuleIn reports whether a block that the reading changed can keep a pod off a node.
func (p *pod) hasHardRuleIn(reading repair.Reading) bool {
	return slices.ContainsFunc(p.blocks, func(block schema.Site) bool {
		if !slices.ContainsFunc(reading.Changed, block.Path.HasPrefix) {
			return false
		}
		text := string(manifest.JSON(block.Value))
		return block.Role == schema.NodeSelector || strings.Contains(text, `"DoNotSchedule"`) ||
			strings.Contains(text, schema.RequiredKey+`":[{`) || strings.Contains(text, schema.RequiredKey+`":{`)
	})
}
