package chartcheck

import (
	"slices"
	"strconv"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/rules"
)

// verdict is one state of the values, rendered and held to the rules.
type verdict struct {
	*rendering
	stack    *layer.Stack
	settings []setting.Setting
	// result holds the counts and the workloads; its findings are in faults.
	result    rules.Result
	faults    []fault
	obstacles []obstacle
	// refused holds the violations of values.schema.json that count.
	refused []render.Violation
	// broken is the first document that is not YAML.
	broken *document
}

// fault is a finding in a render.
type fault struct {
	rules.Finding
	// document is nil for a finding in the crds/ folder.
	document *document
	path     manifest.Path
}

// obstacle is a rule in a render that keeps pods off some nodes, and the part of the result that names it.
type obstacle struct {
	fault
	rejection *rules.Rejection
}

// faultID is the same for the same fault in two renders.
type faultID struct {
	document   documentID
	rule, path string
}

func (f *fault) id() faultID { return faultID{f.document.id(), f.Rule, f.Path} }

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
	sources, owners := c.sourcesOf(v.rendering)
	opts := c.opts
	opts.Fix, opts.PostRender = rules.FixNone, false
	result, err := rules.Check(sources, opts)
	if err != nil {
		return err
	}
	for _, finding := range result.Findings {
		switch f := newFault(finding, owners); {
		case f.document != nil && f.document.parse().err != nil:
			if v.broken == nil {
				v.broken = f.document
			}
		case !c.restsOnUnknown(f):
			v.faults = append(v.faults, f)
		}
	}
	v.result, v.result.Findings = *result, nil
	for _, workload := range result.Workloads {
		for i, rejection := range workload.Rejections {
			if f := newFault(rules.Finding{File: rejection.File, Line: rejection.Line, Path: rejection.Path}, owners); f.document != nil {
				v.obstacles = append(v.obstacles, obstacle{f, &workload.Rejections[i]})
			}
		}
	}
	return nil
}

func newFault(finding rules.Finding, owners map[string][]placedDocument) fault {
	f := fault{Finding: finding}
	f.path, _ = manifest.ParsePath(finding.Path)
	for _, owner := range owners[finding.File] {
		if f.document == nil || owner.firstLine <= finding.Line {
			f.document, f.Line = owner.document, finding.Line-owner.firstLine+1
		}
	}
	return f
}

// placedDocument is a document in the stream of its template.
type placedDocument struct {
	document  *document
	firstLine int
}

// sourcesOf gives one source for each template, under the name of its file, which is what policies match.
func (c *checker) sourcesOf(r *rendering) ([]rules.Source, map[string][]placedDocument) {
	var sources []rules.Source
	index, lines, owners := map[string]int{}, map[string]int{}, map[string][]placedDocument{}
	for _, d := range r.documents {
		name := c.chart.fileOf(d.Template).Name
		if _, seen := index[name]; !seen {
			index[name] = len(sources)
			sources = append(sources, rules.Source{Name: name})
		}
		text := "---\n" + strings.TrimSuffix(d.Text, "\n") + "\n"
		source := &sources[index[name]]
		source.Data = append(source.Data, text...)
		owners[name] = append(owners[name], placedDocument{d, lines[name] + 2})
		lines[name] += strings.Count(text, "\n")
	}
	for _, crd := range r.CRDs {
		sources = append(sources, rules.Source(crd))
	}
	return sources, owners
}

// restsOnUnknown reports whether a fault may go once the cluster has filled in its variables.
func (c *checker) restsOnUnknown(f fault) bool {
	if !c.Unknowns || f.document == nil {
		return false
	}
	n := f.document.at(f.path)
	if setting.IsUnknown(f.Path) || setting.IsUnknown(f.Message) && !isStructural(f.Rule) {
		return true
	}
	if isStructural(f.Rule) {
		return c.isUnknown(n) && setting.New(nil, 0, n).Shape == nil && f.Rule != ruleMisplacedKey
	}
	return n != nil && setting.IsUnknown(string(manifest.JSON(n)))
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
