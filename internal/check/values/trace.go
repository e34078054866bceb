package values

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// charge is a fault with the value that caused it, if one did.
type charge struct {
	fault
	culprit   *suspect
	confirmed bool
}

// trace reports each fault of a render at its cause. It also gives the paths of the settings that have an error.
func (c *checker) trace(v *verdict) (issues []issue, faulty map[string]bool) {
	faulty = map[string]bool{}
	if len(v.faults) == 0 {
		return nil, faulty
	}
	values, suspects := c.lineUp(v, v.faults)
	// A fix that ends a fault proves its cause too, which spares the render with markers.
	charges := presume(v, suspects)
	remedies, complete := c.mendAll(v, charges)
	if !complete {
		charges = c.accuse(v, v.faults, values, suspects)
		remedies, _ = c.mendAll(v, charges)
	}
	for _, ch := range charges {
		switch {
		case ch.culprit == nil:
			issues = append(issues, c.atTemplate(ch.fault))
			continue
		case ch.culprit.isDefault:
			issues = append(issues, c.atDefault(ch))
			continue
		}
		unit := v.unitOf(ch.culprit.path).String()
		faulty[unit] = faulty[unit] || ch.Severity == finding.Error
		if s, inSetting := v.settingAt(ch.culprit.path); inSetting && c.mangles(s, ch.fault) {
			issues = append(issues, c.atTemplate(ch.fault), c.mangled(v, s, ch.fault))
		} else {
			issues = append(issues, c.atValue(v, ch, remedies[unit]))
		}
	}
	return issues, faulty
}

// traceObstacles points the rules that reject nodes at their source, as trace does for faults.
func (c *checker) traceObstacles(v *verdict) {
	if len(v.obstacles) == 0 {
		return
	}
	faults := make([]fault, len(v.obstacles))
	for i, o := range v.obstacles {
		faults[i] = o.fault
	}
	values, suspects := c.lineUp(v, faults)
	for n, ch := range c.accuse(v, faults, values, suspects) {
		var i issue
		switch {
		case ch.culprit == nil:
			i = c.atTemplate(ch.fault)
		case ch.culprit.isDefault:
			i = c.atDefault(ch)
		default:
			i = c.atValue(v, ch, nil)
		}
		rejection := v.obstacles[n].rejection
		rejection.File, rejection.Line, rejection.Path = i.File, i.Line, i.Path
	}
}

// mendAll looks for a remedy for each of the user's values that is charged. It is complete if that leaves no charge in doubt.
func (c *checker) mendAll(v *verdict, charges []charge) (remedies map[string]*remedy, complete bool) {
	remedies, complete = map[string]*remedy{}, charges != nil
	for _, ch := range charges {
		if ch.culprit == nil {
			continue
		}
		unit := v.unitOf(ch.culprit.path)
		s, inSetting := v.settingAt(unit)
		if ch.culprit.isDefault || inSetting && c.mangles(s, ch.fault) {
			complete = false
			continue
		}
		if _, tried := remedies[unit.String()]; !tried {
			remedies[unit.String()] = c.mend(v, unit, charges)
		}
		complete = complete && remedies[unit.String()] != nil
	}
	return remedies, complete
}

// lineUp picks the suspects for each fault by their content.
func (c *checker) lineUp(v *verdict, faults []fault) (lineup, [][]suspect) {
	all := layer.Tree(render.Merge(c.chart.defaults, v.stack.Values))
	values, suspects := newLineup(all, setting.Find(all)), make([][]suspect, len(faults))
	for i, f := range faults {
		if f.document != nil && f.Class != finding.RepeatedKey {
			suspects[i] = values.suspects(f)
		}
		for j := range suspects[i] {
			suspects[i][j].isDefault = !isGiven(v, suspects[i][j].path)
		}
	}
	return values, suspects
}

// presume charges each fault to its likeliest suspect. It gives nil unless that is a given value with no rival,
// and the fault is one of shape, which a fix must end.
func presume(v *verdict, suspects [][]suspect) []charge {
	charges := make([]charge, len(v.faults))
	for i, f := range v.faults {
		if charges[i].fault = f; len(suspects[i]) == 0 {
			continue
		}
		first := &suspects[i][0]
		isRival := func(s suspect) bool { return s.likeness == first.likeness && !s.path.HasPrefix(v.unitOf(first.path)) }
		if first.isDefault || !f.Class.IsShape() || slices.ContainsFunc(suspects[i], isRival) {
			return nil
		}
		charges[i].culprit = first
	}
	return charges
}

// accuse marks the suspects, renders again, and charges each fault to the one whose marker stands in its place.
func (c *checker) accuse(v *verdict, faults []fault, values lineup, suspects [][]suspect) []charge {
	var everyone []*suspect
	for i := range suspects {
		for j := range suspects[i] {
			everyone = append(everyone, &suspects[i][j])
		}
	}
	marked, err := c.render(values.mark(v.stack.Values, everyone, &c.markers))
	if err != nil || marked.failure != nil {
		marked = nil
	}
	charges := make([]charge, len(faults))
	for i, f := range faults {
		charges[i] = convict(f, suspects[i], marked)
	}
	return charges
}

// isGiven reports whether the user, rather than the chart, gives the value at a path.
func isGiven(v *verdict, path manifest.Path) bool {
	_, n := manifest.At(v.stack.Tree, path)
	s, inSetting := v.settingAt(path)
	return n != nil || inSetting && s.IsText()
}

func convict(f fault, suspects []suspect, marked *rendering) charge {
	if len(suspects) == 0 {
		return charge{fault: f}
	}
	var d *document
	if marked != nil {
		d = marked.document(f.document.id())
	}
	if d != nil && d.syntaxError() == nil {
		for i, s := range suspects {
			if holdsText(d.at(s.rendered), s.marker) {
				return charge{f, &suspects[i], true}
			}
		}
		if manifest.Equal(d.at(suspects[0].rendered), f.document.at(suspects[0].rendered)) {
			return charge{fault: f}
		}
	}
	// The marker was converted, or changed the render too much. Only a like key makes the match worth telling.
	if suspects[0].likeness <= 1 {
		return charge{fault: f}
	}
	return charge{f, &suspects[0], false}
}
