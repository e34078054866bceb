package values

import (
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Probe checks a release, then gives a valid value to each scheduling key in the chart's values.yaml, alone and with its
// component switched on, and reports those that do not arrive whole. It calls progress, if set, before each key.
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
	// A sample needs no fix, and is not meant to replace a default.
	c, keys := checker{renderer, inspectArrival, func(*rendered.Result) *fix.Finder { return nil }}, probeKeys(renderer)
	for done, s := range keys {
		if progress != nil {
			progress(done, len(keys))
		}
		for _, i := range c.probe(s) {
			outcome.Findings = append(outcome.Findings, i.Finding)
		}
		renderer.Forget()
	}
	outcome.attribute(renderer)
	return outcome, renderer.Err()
}

// probeKeys lists the keys of the chart's own values.yaml that take a block in Kubernetes' format.
func probeKeys(renderer *rendered.Renderer) []setting.Setting {
	chart := renderer.Usage
	own, err := renderer.Open(layer.File("", chart.Scopes[0].ValuesFile.Data))
	if err != nil {
		return nil
	}
	return slices.DeleteFunc(setting.Find(own.Tree), func(s setting.Setting) bool {
		return schema.RoleOfKey(s.Path.LastKey()) != s.Role || slices.ContainsFunc(s.Path, manifest.Step.IsIndex) ||
			chart.IsPreset(s.Path) || !s.IsNative() && (!s.IsEmpty() || !manifest.IsEmpty(s.Shape))
	})
}

func (c checker) probe(s setting.Setting) []issue {
	place := c.renderer.Usage.PlaceOfDefault(s.Path)
	var d *diagnosis
	// Nothing but a render tells whether the chart wants YAML or a string of it.
	for _, otherForm := range []bool{false, true} {
		next := c.diagnoseSample(s, fix.SampleFor(c.renderer, s.Path, s.Role, otherForm))
		if next != nil && (d == nil || !hasError(next.issues)) {
			d = next
		}
		if d != nil && !hasError(d.issues) {
			break
		}
	}
	if d == nil {
		return []issue{newIssue(unreadValueRule(), finding.Note, place, fmt.Sprintf("%s was not probed: with its component switched on, the chart needs other values, which -f can give", s.Path))}
	}
	for n := range d.issues {
		i := &d.issues[n]
		i.moveTo(place)
		i.Fix = nil
		if i.Severity == finding.Note {
			i.Message = fmt.Sprintf("%s was not probed: no switch was found that renders its object", s.Path)
		}
	}
	return d.issues
}

func hasError(issues []issue) bool {
	return slices.ContainsFunc(issues, func(i issue) bool { return i.Severity == finding.Error })
}

// diagnoseSample gives the findings about a sample, or nil if the chart does not render for another reason.
func (c checker) diagnoseSample(s setting.Setting, sample *manifest.Node) *diagnosis {
	values := manifest.With(switchesFor(c.renderer.Usage, s.Path), s.Path, sample)
	stack, err := c.renderer.Open(append(slices.Clip(c.renderer.Sources), layer.Source{Text: manifest.JSON(values)})...)
	if err != nil {
		return nil
	}
	d, err := c.diagnose(stack)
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

// switchesFor gives the values that switch on every component and subchart around a path.
func switchesFor(chart *usage.Chart, path manifest.Path) *manifest.Node {
	values := manifest.NewMapping()
	for n := 1; n < len(path); n++ {
		for _, sw := range usage.SwitchesOf(path[:n]) {
			if manifest.TypeOf(chart.DefaultAt(sw.Path)) == manifest.Bool {
				values = manifest.With(values, sw.Path, layer.Tree(sw.On))
			}
		}
	}
	for _, scope := range chart.Scopes {
		if len(scope.Condition) > 0 && path.HasPrefix(manifest.Keys(scope.Keys...)) {
			values = manifest.With(values, manifest.Keys(scope.Condition...), layer.Tree(true))
		}
	}
	return values
}
