package values

import (
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/steer"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Probe checks a release, then gives a valid value to each scheduling key in the chart's values.yaml, with its component
// switched on, and reports those that do not arrive whole. It also lists the declared keys that nothing reads,
// and the workloads that no key reaches.
// It calls progress, if set, as keys are done.
func Probe(release Release, opts check.Options, progress func(done, total int)) (*Outcome, error) {
	outcome, err := Check(release, opts)
	if err != nil {
		return nil, err
	}
	release.Helm = outcome.Helm
	opts.Fix, opts.Cluster, opts.Schedule = finding.FixNone, nil, false
	renderer, err := rendered.NewRenderer(release, opts)
	if err != nil {
		return nil, err
	}
	given, err := renderer.Open(release.Sources...)
	if err != nil {
		return outcome, nil // The check has said why.
	}
	own, err := renderer.Open(layer.File(renderer.Usage.Scopes[0].ValuesFile.Name, renderer.Usage.Scopes[0].ValuesFile.Data))
	if err != nil {
		return nil, err
	}
	// A sample needs no fix, and is not meant to replace a default.
	p := prober{checker{renderer, inspectArrival, func(*rendered.Result) *fix.Finder { return nil }}, &rendered.Result{Renderer: renderer, Stack: given}}
	keys := slices.DeleteFunc(setting.Find(own.Tree), func(s setting.Setting) bool { return !isToProbe(p.given, s) })
	if progress != nil {
		progress(0, len(keys))
	}
	doubtful, tried := p.sift(keys), len(keys)
	for n, s := range doubtful {
		if progress != nil {
			progress(len(keys)-len(doubtful)+n, len(keys))
		}
		issues, probed := p.probe(s)
		for _, i := range issues {
			outcome.Findings = append(outcome.Findings, i.Finding)
		}
		if !probed {
			tried--
		}
	}
	issues := deadDefaults(p.given, own, keys)
	if v, err := renderer.Check(given); err == nil && !v.Failed() {
		issues = append(issues, outOfReach(v)...)
	}
	for _, i := range issues {
		outcome.Findings = append(outcome.Findings, i.Finding)
	}
	outcome.Probed = &tried
	outcome.attribute(renderer)
	return outcome, renderer.Err()
}

// deadDefaults reports the keys of the chart's values.yaml that nothing reads. The probed keys have findings of their own,
// and the check has judged what the chart sets for its dependencies.
func deadDefaults(v *rendered.Result, own *layer.Stack, probed []setting.Setting) (issues []issue) {
	for _, path := range deadKeys(v, own.Tree) {
		part, found := own.Origin(path)
		isProbed := slices.ContainsFunc(probed, func(s setting.Setting) bool { return path.HasPrefix(s.Path) })
		if !found || isProbed || len(v.Usage.ScopeOf(path).Keys) > 0 || isScratchKey(path.LastKey()) || holdsAnchor(part.Node) {
			continue
		}
		i := newIssue(unusedValueRule(), finding.Warning, part.Place(), fmt.Sprintf("values.yaml declares %s, but no template reads it", fix.Spell(path)))
		i.Effect, i.Advice = "Whoever sets it changes nothing.", "Remove it, or make a template read it."
		issues = append(issues, i)
	}
	return issues
}

// prober lays samples over the values of a release.
type prober struct {
	checker
	// given has those values, and no render.
	given *rendered.Result
}

// isToProbe reports whether a key of the chart's values.yaml has Kubernetes' name and format.
func isToProbe(v *rendered.Result, s setting.Setting) bool {
	return schema.RoleOfKey(s.Path.LastKey()) == s.Role && !slices.ContainsFunc(s.Path, manifest.Step.IsIndex) && steer.TakesBlock(v, s)
}

// sift tries many keys in one render, and gives those that did not plainly pass. Keys that are read only by grace of
// each other must not meet, so it goes in rounds.
func (p prober) sift(keys []setting.Setting) (doubtful []setting.Setting) {
	for len(keys) > 1 {
		var together, later []setting.Setting
		var tested, paths []manifest.Path
		for _, s := range keys {
			own := keysTestedFor(p.given, s.Path)
			if overlaps(own, paths) || overlaps(tested, []manifest.Path{s.Path}) {
				later = append(later, s)
			} else {
				together, paths, tested = append(together, s), append(paths, s.Path), append(tested, own...)
			}
		}
		doubtful, keys = append(doubtful, p.failing(together)...), later
	}
	return append(doubtful, keys...)
}

// keysTestedFor lists the keys that decide whether a key is printed.
func keysTestedFor(v *rendered.Result, path manifest.Path) (keys []manifest.Path) {
	for _, r := range v.ReadsOf(path) {
		keys = append(keys, r.Guard().Keys()...)
	}
	return keys
}

func overlaps(keys, paths []manifest.Path) bool {
	return slices.ContainsFunc(keys, func(key manifest.Path) bool { return slices.ContainsFunc(paths, key.HasPrefix) })
}

// failing gives the keys that have a finding when all are set at once. If the chart does not render, it tries each half.
func (p prober) failing(keys []setting.Setting) []setting.Setting {
	if len(keys) == 1 {
		return keys
	}
	defer p.renderer.Forget()
	stack := p.withSamples(keys, false)
	if stack == nil {
		return keys
	}
	d, err := p.renderer.Check(stack)
	if err != nil || d.Failed() {
		return slices.Concat(p.failing(keys[:len(keys)/2]), p.failing(keys[len(keys)/2:]))
	}
	return slices.DeleteFunc(slices.Clone(keys), func(key setting.Setting) bool {
		s, _ := d.SettingAt(key.Path)
		blocks := d.Holding(s)
		return len(blocks) > 0 && len(misdirected(d, s, blocks)) == 0 && !slices.ContainsFunc(d.Faults, func(f rendered.Fault) bool {
			return slices.ContainsFunc(blocks, func(b rendered.Block) bool {
				return b.Document == f.Document && (f.Path.HasPrefix(b.Path) || b.Path.HasPrefix(f.Path))
			})
		})
	})
}

// probe tries one key alone. It is not probed if no render was found that could have taken it.
func (p prober) probe(s setting.Setting) (issues []issue, probed bool) {
	place := p.renderer.Usage.PlaceOfDefault(s.Path)
	var d *diagnosis
	// Nothing but a render tells whether the chart wants YAML or a string of it.
	for _, otherForm := range []bool{false, true} {
		next := p.diagnoseSample(s, otherForm)
		if next != nil && (d == nil || !isFaulty(next.issues)) {
			d = next
		}
		// What is lost in part, or overwritten, came in the right form.
		if d != nil && (!isFaulty(d.issues) || slices.ContainsFunc(d.issues, func(i issue) bool { return i.Class == finding.Lost && i.Object != finding.Object{} })) {
			break
		}
	}
	if d == nil {
		return []issue{newIssue(unreadValueRule(), finding.Note, place, fmt.Sprintf("%s was not probed: with its component switched on, the chart needs other values, which -f can give", s.Path))}, false
	}
	for _, i := range d.issues {
		i.moveTo(place)
		if i.Fix = nil; i.idleBecause != "" {
			i.Severity, i.Effect, i.Advice = finding.Note, "", ""
			i.Message = fmt.Sprintf("%s was not probed: %s", s.Path, i.idleBecause)
			return []issue{i}, false
		}
		issues = append(issues, i)
	}
	return issues, true
}

func isFaulty(issues []issue) bool {
	return slices.ContainsFunc(issues, func(i issue) bool {
		return i.Severity == finding.Error || i.Severity == finding.Warning && i.idleBecause != ""
	})
}

// diagnoseSample gives the findings about a sample, or nil if the chart does not render for another reason.
func (p prober) diagnoseSample(s setting.Setting, otherForm bool) *diagnosis {
	stack := p.withSamples([]setting.Setting{s}, otherForm)
	if stack == nil {
		return nil
	}
	defer p.renderer.Forget()
	d, err := p.diagnose(stack)
	if err != nil {
		return nil
	}
	d.issues = slices.DeleteFunc(d.issues, func(i issue) bool {
		// The sample is the one source that has no name. A volume has a nodeAffinity too, of another shape.
		return i.File != "" || !i.Path.HasPrefix(s.Path) || s.Role == schema.NodeAffinity && i.Object.Kind == "PersistentVolume"
	})
	if d.Failed() && len(d.issues) == 0 {
		return nil
	}
	return d
}

// withSamples gives the release's values with a sample at each key and its component on, or nil if they do not merge.
func (p prober) withSamples(keys []setting.Setting, otherForm bool) *layer.Stack {
	values := manifest.NewMapping()
	for _, s := range keys {
		values = manifest.With(switchOn(p.given, values, s.Path), s.Path, fix.SampleFor(p.renderer, s.Path, s.Role, otherForm))
	}
	stack, err := p.renderer.Open(append(slices.Clip(p.renderer.Sources), layer.Source{Text: manifest.JSON(values)})...)
	if err != nil {
		return nil
	}
	return stack
}

// switchOn adds to some values what switches on every component and subchart around a path, and what else
// the simplest of its reads lacks.
func switchOn(v *rendered.Result, values *manifest.Node, path manifest.Path) *manifest.Node {
	for n := 1; n < len(path); n++ {
		for _, sw := range usage.SwitchesOf(path[:n]) {
			if manifest.TypeOf(v.Usage.DefaultAt(sw.Path)) == manifest.Bool {
				values = manifest.With(values, sw.Path, layer.Tree(sw.On))
			}
		}
	}
	for _, scope := range v.Usage.Scopes {
		if len(scope.Condition) > 0 && path.HasPrefix(manifest.Keys(scope.Keys...)) {
			values = manifest.With(values, manifest.Keys(scope.Condition...), layer.Tree(true))
		}
	}
	var lacking []flow.Condition
	for _, r := range v.ReadsOf(path) {
		if r.Takes() {
			lacking = append(lacking, r.Guard().Lacking(v.Seen()))
		}
	}
	if len(lacking) == 0 {
		return values
	}
	return meet(values, simplestOf(lacking))
}

// meet sets the switches and words that a condition lacks. What must only be set is the user's to give.
func meet(values *manifest.Node, lacking flow.Condition) *manifest.Node {
	switch lacking.Op {
	case flow.And:
		for _, operand := range lacking.Operands {
			values = meet(values, operand)
		}
	case flow.Or:
		if len(lacking.Operands) > 0 {
			return meet(values, simplestOf(lacking.Operands))
		}
	case flow.IsTrue:
		return manifest.With(values, lacking.Path, layer.Tree(true))
	case flow.Equals:
		if lacking.Word == "true" || lacking.Word == "false" {
			return manifest.With(values, lacking.Path, layer.Tree(lacking.Word == "true"))
		}
		return manifest.With(values, lacking.Path, manifest.NewString(lacking.Word))
	default:
	}
	return values
}
