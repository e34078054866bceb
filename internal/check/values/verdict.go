package values

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// verdict is one state of the values, rendered and held to the rules.
type verdict struct {
	*rendering
	stack    *layer.Stack
	settings []setting.Setting
	// result holds the counts and the workloads; its findings are in faults.
	result    finding.Result
	faults    []fault
	obstacles []obstacle
	// refused holds the violations of values.schema.json that count.
	refused []render.Violation
	// broken is the first document that is not YAML.
	broken *document
}

// fault is a finding in a render.
type fault struct {
	finding.Finding
	// document is nil for a finding in the crds/ folder.
	document *document
}

// obstacle is a rule in a render that keeps pods off some nodes, and the part of the result that names it.
type obstacle struct {
	fault
	rejection *finding.Rejection
}

// faultID is the same for the same fault in two renders.
type faultID struct {
	document   documentID
	rule, path string
}

func (f *fault) id() faultID { return faultID{f.document.id(), f.Rule, f.Path.String()} }

// failed reports whether Helm would stop before it had manifests.
func (v *verdict) failed() bool { return v.failure != nil || v.broken != nil || len(v.refused) > 0 }

func (v *verdict) has(id faultID) bool {
	return slices.ContainsFunc(v.faults, func(f fault) bool { return f.id() == id })
}

// settingAt gives the setting that a path of the values leads to or into.
func (v *verdict) settingAt(path manifest.Path) (setting.Setting, bool) {
	for _, s := range v.settings {
		if path.HasPrefix(s.Path) {
			return s, true
		}
	}
	return setting.Setting{}, false
}

// unitOf gives what is mended as one: the setting around a value, or else the value.
func (v *verdict) unitOf(path manifest.Path) manifest.Path {
	if s, ok := v.settingAt(path); ok {
		return s.Path
	}
	return path
}

func (c *checker) judge(stack *layer.Stack) (*verdict, error) {
	if v := c.verdicts[stack]; v != nil {
		return v, nil
	}
	r, err := c.render(stack.Values)
	if err != nil {
		return nil, err
	}
	v := &verdict{rendering: r, stack: stack, settings: setting.Find(stack.Tree)}
	for _, violation := range r.Violations {
		if _, n := manifest.At(stack.Tree, pathOf(stack.Tree, violation.Keys)); !c.SkipSchema && !c.isUnknown(n) {
			v.refused = append(v.refused, violation)
		}
	}
	if r.failure == nil {
		if err := c.applyRules(v); err != nil {
			return nil, err
		}
	}
	c.verdicts[stack] = v
	return v, nil
}

func (c *checker) applyRules(v *verdict) error {
	opts := c.opts
	opts.Fix, opts.PostRender = finding.FixNone, false
	result, err := check.Run(v.inputs(), opts)
	if err != nil {
		return err
	}
	owners := make(map[*manifest.Document]*document, len(v.documents))
	for _, d := range v.documents {
		if owners[d.Document] = d; d.undecodable != nil {
			v.broken = cmp.Or(v.broken, d)
		}
	}
	for _, found := range result.Findings {
		switch f := (fault{found, owners[found.Origin.Document]}); {
		case !opts.Policy.Judge(&f.Finding):
		case f.document != nil && f.document.syntaxError() != nil:
			v.broken = cmp.Or(v.broken, f.document)
		case !c.restsOnUnknown(f):
			v.faults = append(v.faults, f)
		}
	}
	slices.SortStableFunc(v.faults, func(a, b fault) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.document.id().ordinal, b.document.id().ordinal), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	v.result, v.result.Findings = *result, nil
	for _, workload := range result.Workloads {
		for i, r := range workload.Rejections {
			if d := owners[r.Origin.Document]; d != nil {
				at := finding.Finding{Place: finding.Place{File: r.File, Line: r.Line, Path: r.Path}}
				v.obstacles = append(v.obstacles, obstacle{fault{at, d}, &workload.Rejections[i]})
			}
		}
	}
	return nil
}

// inputs gives the documents of each template together, and the files of the crds/ folders.
func (r *rendering) inputs() []check.Input {
	var inputs []check.Input
	for _, d := range r.documents {
		if len(inputs) == 0 || d.ordinal == 0 {
			inputs = append(inputs, check.Input{Name: d.File.Name})
		}
		if last := &inputs[len(inputs)-1]; d.Document == &d.File.Split()[0] {
			last.Files = append(last.Files, d.File)
		}
	}
	for _, crd := range r.CRDs {
		inputs = append(inputs, check.Input{Name: crd.Name, Data: crd.Data})
	}
	return inputs
}

// restsOnUnknown reports whether a fault may go once the cluster has filled in its variables.
func (c *checker) restsOnUnknown(f fault) bool {
	if !c.Unknowns || f.document == nil {
		return false
	}
	n := f.document.at(f.Path)
	switch {
	case setting.IsUnknown(f.Path.String()):
		return true
	case f.Class.IsShape():
		return c.isUnknown(n) && setting.New(nil, 0, n).Shape == nil && f.Class != finding.StrayKey
	default:
		return slices.ContainsFunc(append(slices.Clip(f.Origin.Basis), n), func(n *manifest.Node) bool { return setting.IsUnknown(string(manifest.JSON(n))) })
	}
}

func (c *checker) isUnknown(n *manifest.Node) bool {
	return c.Unknowns && setting.IsUnknown(manifest.Text(n))
}

// pathOf reads keys in which list indexes are written as numbers.
func pathOf(root *manifest.Node, keys []string) manifest.Path {
	var path manifest.Path
	for _, key := range keys {
		_, parent := manifest.At(root, path)
		if index, err := strconv.Atoi(key); err == nil && manifest.TypeOf(parent) == manifest.List {
			path = path.Index(index)
		} else {
			path = path.Key(key)
		}
	}
	return path
}

// isSecret reports whether the value at a path is secret.
func (v *verdict) isSecret(path manifest.Path) bool {
	return slices.ContainsFunc(v.stack.SecretPaths(), func(secret manifest.Path) bool { return slices.Equal(secret, path) })
}
