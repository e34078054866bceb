package values

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// switchedOff gives the component or subchart around a path, at least a depth down, that is switched off.
func (c *checker) switchedOff(v *verdict, path manifest.Path, depth int) manifest.Path {
	for _, keys := range v.Off {
		if subchart := manifest.Keys(keys...); path.HasPrefix(subchart) && len(subchart) >= depth {
			return subchart
		}
	}
	for n := max(depth, 1); n < len(path); n++ {
		if slices.ContainsFunc(switchesOf(path[:n]), func(sw componentSwitch) bool { return c.isOff(v, sw) }) {
			return path[:n]
		}
	}
	return nil
}

// componentSwitch is a key by which charts commonly switch a component, with the value that means on.
type componentSwitch struct {
	path manifest.Path
	on   bool
}

func switchesOf(component manifest.Path) []componentSwitch {
	switches := []componentSwitch{{component.Key("disabled"), false}}
	for _, key := range []string{"enabled", "enable", "create", "deploy", "install"} {
		switches = append(switches, componentSwitch{component.Key(key), true})
	}
	return switches
}

func (c *checker) isOff(v *verdict, sw componentSwitch) bool {
	value, found := lookUp(v.stack.Values, sw.path)
	if !found {
		value, _ = lookUp(c.chart.defaults, sw.path)
	}
	state, isSwitch := value.(bool)
	return isSwitch && state != sw.on
}

// mayBeOff reports whether a setting that no template names could still be read, by a route that the text does not show,
// in a part of the chart that is not rendered.
func (c *checker) mayBeOff(v *verdict, s setting.Setting) bool {
	scope := c.chart.scopeOf(s.Path)
	readable := c.chart.mayReadKey(scope, s.Path.LastKey())
	isLive := func(m mention) bool { return c.chart.isLive(v.rendering, m) }
	for parent := s.Path.Parent(); len(parent) > len(scope.Keys); parent = parent.Parent() {
		mentions := c.chart.mentions(parent)
		// The chart may take this part whole: as a component, as one of many, or as text for an application.
		whole := slices.DeleteFunc(slices.Clone(mentions), func(m mention) bool { return m.deeper || m.onlyTests() })
		switch {
		case slices.ContainsFunc(whole, func(m mention) bool { return !isLive(m) }):
			return true
		case len(whole) > 0:
			lacksKey := len(s.Path) == len(parent)+1 && c.chart.declares(parent) && !c.chart.declares(s.Path)
			return readable && !lacksKey
		case len(mentions) > 0 && !slices.ContainsFunc(mentions, isLive):
			return true
		}
	}
	return readable && c.chart.passesValuesWhole(scope) && c.mayBeIndexed(v, s, scope)
}

// mayBeIndexed is mayBeOff for a chart that finds its components by name, among all its values.
func (c *checker) mayBeIndexed(v *verdict, s setting.Setting, scope render.Scope) bool {
	component, workloads := s.Path.Parent(), v.workloads()
	if len(component) == len(scope.Keys) {
		return c.chart.declares(s.Path) && (len(overriders(v, s)) > 0 || len(workloads) == 0)
	}
	known := c.chart.declares(s.Path) || c.chart.declares(component) && len(c.chart.mentions(component)) == 0
	return known && !slices.ContainsFunc(workloads, func(d *document) bool { return isNamedFor(d, component.LastKey()) })
}
