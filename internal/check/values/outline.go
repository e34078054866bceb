package values

import (
	"slices"
	"strings"
	"sync"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// outline is what a chart says of itself without a render. A clean check needs little of it, so the rest is lazy.
type outline struct {
	scopes   []render.Scope
	defaults render.Values
	files    map[string]render.File
	// tree is defaults as nodes.
	tree func() *manifest.Node
	// declared lists the settings among the defaults.
	declared func() []setting.Setting
	// written knows where each default stands.
	written func() *layer.Stack
}

func newOutline(chart *render.Chart) *outline {
	o := &outline{scopes: chart.Scopes(), defaults: chart.Defaults(), files: map[string]render.File{}}
	for _, scope := range o.scopes {
		for _, template := range scope.Templates {
			o.files[template.ID] = template.File
		}
	}
	o.tree = sync.OnceValue(func() *manifest.Node { return layer.Tree(o.defaults) })
	o.declared = sync.OnceValue(func() []setting.Setting { return setting.Find(o.tree()) })
	o.written = sync.OnceValue(o.openDefaults)
	return o
}

func (o *outline) openDefaults() *layer.Stack {
	var sources []layer.Source
	for _, scope := range slices.Backward(o.scopes) {
		source := layer.File(scope.ValuesFile.Name, scope.ValuesFile.Data)
		source.Under, source.ReadOnly = manifest.Keys(scope.Keys...), true
		sources = append(sources, source)
	}
	stack, err := layer.Open(sources)
	if err != nil {
		// Helm read them, so only a limit of ours can be the cause; findings then point at the template.
		stack, _ = layer.Open(nil)
	}
	return stack
}

// placeOfDefault says where the chart gives a default.
func (o *outline) placeOfDefault(path manifest.Path) finding.Place {
	if part, ok := o.written().Origin(path); ok {
		return part.Place()
	}
	return finding.Place{File: o.scopes[0].ValuesFile.Name, Path: path}
}

// fileOf gives the file that Helm knows by a template's name.
func (o *outline) fileOf(template string) render.File {
	if file, ok := o.files[template]; ok {
		return file
	}
	return render.File{Name: template}
}

// defaultAt gives the default at a path, or nil if the chart declares none.
func (o *outline) defaultAt(path manifest.Path) *manifest.Node {
	value, ok := lookUp(o.defaults, path)
	if !ok {
		return nil
	}
	return layer.Tree(value)
}

func (o *outline) declares(path manifest.Path) bool {
	_, ok := lookUp(o.defaults, path)
	return ok
}

// isDefault reports whether a value only repeats the chart's own, as it does in a copy of values.yaml.
func (o *outline) isDefault(path manifest.Path, n *manifest.Node) bool {
	own := o.defaultAt(path)
	return own != nil && manifest.Equal(own, n)
}

// scopeOf gives the innermost chart that a path of the values belongs to.
func (o *outline) scopeOf(path manifest.Path) render.Scope {
	scope := o.scopes[0]
	for _, s := range o.scopes {
		if path.HasPrefix(manifest.Keys(s.Keys...)) && len(s.Keys) > len(scope.Keys) {
			scope = s
		}
	}
	return scope
}

// scopeHolding gives the chart that has a template.
func (o *outline) scopeHolding(template string) render.Scope {
	for _, scope := range o.scopes {
		if slices.ContainsFunc(scope.Templates, func(t render.Template) bool { return t.ID == template }) {
			return scope
		}
	}
	return o.scopes[0]
}

func lookUp(values render.Values, path manifest.Path) (value any, found bool) {
	value = values
	for _, step := range path {
		if items, ok := value.([]any); ok && step.IsIndex() && step.Index < len(items) {
			value = items[step.Index]
			continue
		}
		entries, _ := value.(render.Values)
		if value, found = entries[step.Key]; !found {
			return nil, false
		}
	}
	return value, true
}

// shortName gives a template's name as its chart's author knows it, such as "templates/web.yaml".
func shortName(template string) string {
	_, rest, _ := strings.Cut(template, "/")
	return rest
}
