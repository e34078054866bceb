package usage

import (
	"bytes"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
)

// visibleTo gives the templates that may run with a chart's values: its own, and the helpers of its subcharts.
func (c *Chart) visibleTo(scope render.Scope) []render.Template {
	templates := slices.DeleteFunc(slices.Clone(scope.Templates), func(t render.Template) bool { return strings.HasSuffix(t.ID, "NOTES.txt") })
	for _, other := range c.Scopes {
		if len(other.Keys) == len(scope.Keys)+1 && slices.Equal(other.Keys[:len(scope.Keys)], scope.Keys) && isLibrary(other) {
			templates = append(templates, other.Templates...)
		}
	}
	return templates
}

func isLibrary(scope render.Scope) bool {
	return !slices.ContainsFunc(scope.Templates, func(t render.Template) bool { return !render.IsPartial(t.ID) && !strings.HasSuffix(t.ID, ".txt") })
}

// Says reports whether any template that may run with a chart's values has one of the texts.
func (c *Chart) Says(scope render.Scope, texts ...string) bool {
	return slices.ContainsFunc(c.visibleTo(scope), func(t render.Template) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(t.Data, []byte(text)) })
	})
}
