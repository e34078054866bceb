package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/crd"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/repair"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// maxObjectFindings bounds the findings kept for one object.
const maxObjectFindings = 100

// object is one Kubernetes object under check.
type object struct {
	*run
	*tree
	// path leads from the document's root to the object, for an item of a List.
	path manifest.Path
	// root is the object with the fixes applied so far.
	root *manifest.Node
	id   finding.Object
	// shape is nil if nothing is known about the kind.
	shape   *schema.Type
	builtin bool
	// shapes holds a built-in kind's type at each embedded version, once a misfit has called for them.
	shapes []*schema.Type
	// definition is a custom resource's CRD, or definitionErr the reason that it cannot be used.
	definition    *crd.Schema
	definitionErr error

	misfits []schema.Misfit
	sites   []schema.Site
	// pending holds findings until the repairs are settled. After that, report adds to the document's.
	pending []finding.Finding
	settled bool
}

func (o *object) check() {
	if o.id.APIVersion == "" || o.id.Kind == "" {
		o.settled = true
		o.reportUnidentified()
		return
	}
	o.findShape()
	if o.builtin && o.shape != nil || o.definition != nil {
		o.checked.Add(1)
	} else {
		o.skipped.Add(1)
	}
	pods := o.inspect()
	if o.needsRepair(pods) {
		pods = o.repair()
	}
	o.settled = true
	o.document.findings = append(o.document.findings, o.pending...)
	if o.placesPods() {
		o.document.pods = append(o.document.pods, pods...)
	}
}

// findShape looks up the object's type. With no version known, a kind that the newest has dropped
// is judged by the last version that had it.
func (o *object) findShape() {
	lifetime, builtin := schema.Lifetime(o.id.APIVersion, o.id.Kind)
	switch o.builtin = builtin; {
	case builtin:
		o.shape = schema.Builtin(o.version, o.id.APIVersion, o.id.Kind)
		if o.shape == nil && !o.versionKnown && lifetime.Until > schema.Oldest {
			o.shape = schema.Builtin(lifetime.Until-1, o.id.APIVersion, o.id.Kind)
		}
	case o.carriesValues():
		o.shape = crd.ReleaseType(o.root, repair.IsOrHoldsRule)
	default:
		o.findDefinition()
		o.shape = crd.TypeOf(o.root, o.definition)
	}
}

func (o *object) carriesValues() bool { return crd.CarriesValues(o.id.APIVersion, o.id.Kind) }

// inspect walks root and runs the rules on it, in place of any earlier inspection.
func (o *object) inspect() []*pod {
	o.pending = nil
	o.misfits, o.sites = schema.Survey(o.root, o.shape)
	pods := o.pods()
	for i := range o.rules {
		switch rule := &o.rules[i]; {
		case rule.checkObject != nil:
			rule.checkObject(o, rule)
		case rule.checkPod != nil:
			for _, p := range pods {
				rule.checkPod(p, rule)
			}
		}
	}
	return pods
}

// needsRepair is false for nearly every object, which is then spared the search.
func (o *object) needsRepair(pods []*pod) bool {
	return len(o.misfits) > 0 || slices.ContainsFunc(o.pending, isError) || len(pods) > 0 && o.hasLegacyAnnotation() ||
		slices.ContainsFunc(pods, func(p *pod) bool { return p.hasNullLabels })
}

func (o *object) hasLegacyAnnotation() bool {
	return len(o.path) > 0 || o.document.MayContain(strings.TrimSuffix(repair.LegacyPrefix, "/"))
}

func isError(f finding.Finding) bool { return f.Severity == finding.Error }

// report adds a finding at a path of the object. The finding needs only its Message, Effect and Advice,
// and a Severity if that is not the rule's. A path that leads nowhere is placed at what there is of it.
func (o *object) report(rule *Rule, at manifest.Path, f finding.Finding) {
	if !o.settled && isFull(o.pending, cmp.Or(f.Severity, rule.Severity)) {
		return
	}
	if f, keep := o.complete(rule.Rule, o.root, at, f); keep {
		o.add(f)
	}
}

func (o *object) add(f finding.Finding) {
	switch {
	case o.settled:
		o.document.findings = append(o.document.findings, f)
	case f.Fix != nil || !isFull(o.pending, f.Severity):
		o.pending = append(o.pending, f)
	}
}

// isFull reports whether an object's findings have no room for another of a severity.
// There is always room for a first error that no fix can mend, since that decides the exit code.
func isFull(findings []finding.Finding, severity finding.Severity) bool {
	return len(findings) >= maxObjectFindings &&
		(severity != finding.Error || slices.ContainsFunc(findings, func(f finding.Finding) bool { return isError(f) && f.Fix == nil }))
}

// complete fills in where a finding is, and judges it by the policy. It reports false for one that is ignored.
func (o *object) complete(rule finding.Rule, root *manifest.Node, at manifest.Path, f finding.Finding) (finding.Finding, bool) {
	f = rule.Finding(f)
	f.Place, f.Object, f.Template = o.placeOf(root, at), o.id, o.template()
	f.Origin.Document, f.Origin.Path, f.Origin.Ignored, f.Origin.Secrets = o.document.Document, f.Path, finding.IgnoredBy(o.root), o.secretValues()
	if o.PostRender && f.Severity == finding.Error && o.isTestHook() {
		f.Severity = finding.Warning
	}
	keep := o.Policy.Judge(&f)
	return f, keep
}

// placeOf gives the place of the deepest key or item on a path that the source text has.
func (o *object) placeOf(root *manifest.Node, at manifest.Path) finding.Place {
	line, column := root.Line, root.Column
	for node, i := root, 0; i < len(at); i++ {
		var key *manifest.Node
		if key, node = manifest.At(node, at[i:i+1]); node == nil {
			break
		}
		if head := cmp.Or(key, node); head.Line > 0 {
			line, column = head.Line, head.Column
		}
	}
	if column == 0 {
		text := o.document.File.Line(line)
		column = len(text) - len(strings.TrimLeft(text, " -")) + 1
	}
	return finding.Place{File: o.document.source.Name, Line: line, Column: column, Path: o.path.Join(at), Source: o.document.File}
}

func (o *object) annotation(name string) string {
	return manifest.Text(manifest.Get(o.root, "metadata", "annotations", name))
}

// template gives the chart file that Helm 4 names in an annotation, or Helm 3 in a comment.
func (o *object) template() string {
	return cmp.Or(o.annotation("postrenderer.helm.sh/postrender-filename"), o.document.Source())
}

// isTestHook reports whether only `helm test` creates the object, so that it cannot fail an install.
func (o *object) isTestHook() bool {
	for event := range strings.SplitSeq(o.annotation("helm.sh/hook"), ",") {
		if !strings.HasPrefix(strings.TrimSpace(event), "test") {
			return false
		}
	}
	return true
}

func isOpenError(f finding.Finding) bool { return isError(f) && !f.Fixed() }
