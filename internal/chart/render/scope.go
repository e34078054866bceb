package render

import (
	"path"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chartutil"
)

// Scope is a chart or one of its subcharts, under the name by which values address it.
type Scope struct {
	// Keys lead from the root of the values to this chart's own.
	Keys []string
	// Name is the chart's own name, which an alias hides in Keys.
	Name string
	// Condition holds the keys of the value that switches a subchart on, if it has one.
	Condition []string
	// ValuesFile holds the chart's defaults. Its Data is nil if they stand in no one file.
	ValuesFile File
	Templates  []Template
}

// File is a file of a chart, under the name that reports give it.
type File struct {
	Name string
	Data []byte
}

// Template is a template file.
type Template struct {
	File
	// ID is Helm's name for it, as in Manifest.Template.
	ID string
}

// Scopes lists the chart and all its subcharts, on or off, parents first.
func (c *Chart) Scopes() []Scope {
	scopes := scopesOf(c.loaded, Scope{}, c.Name(), c.display)
	if c.replaced {
		scopes[0].ValuesFile.Data = nil
	}
	return scopes
}

func scopesOf(c *chart.Chart, scope Scope, id, folder string) []Scope {
	scope.Name = c.Name()
	scope.ValuesFile.Name = folder + "/" + valuesFile
	scope.ValuesFile.Data, _ = rawFile(c, valuesFile)
	for _, t := range c.Templates {
		scope.Templates = append(scope.Templates, Template{File{folder + "/" + t.Name, t.Data}, path.Join(id, t.Name)})
	}
	scopes := []Scope{scope}
	for _, sub := range c.Dependencies() {
		for _, use := range usesOf(c, sub) {
			child := Scope{Keys: slices.Concat(scope.Keys, []string{use.key})}
			if condition, _, _ := strings.Cut(use.condition, ","); condition != "" {
				child.Condition = slices.Concat(scope.Keys, strings.Split(strings.TrimSpace(condition), "."))
			}
			scopes = append(scopes, scopesOf(sub, child, id+"/charts/"+use.key, folder+"/charts/"+sub.Name())...)
		}
	}
	return scopes
}

// use is one appearance of a subchart in its parent; aliases allow several.
type use struct{ key, condition string }

func usesOf(parent, sub *chart.Chart) []use {
	var uses []use
	for _, d := range parent.Metadata.Dependencies {
		switch {
		case d.Name != sub.Name():
		case d.Alias == "":
			uses = append(uses, use{d.Name, d.Condition})
		case chartutil.IsCompatibleRange(d.Version, sub.Metadata.Version):
			uses = append(uses, use{d.Alias, d.Condition})
		}
	}
	if len(uses) == 0 {
		return []use{{key: sub.Name()}}
	}
	return uses
}

// Defaults gives the default values of the chart and all its subcharts, on or off. Do not change them.
func (c *Chart) Defaults() Values { return defaultsOf(c.loaded) }

func defaultsOf(c *chart.Chart) Values {
	below := Values{}
	for _, sub := range c.Dependencies() {
		for _, use := range usesOf(c, sub) {
			below[use.key] = defaultsOf(sub)
		}
	}
	return Merge(below, c.Values)
}
