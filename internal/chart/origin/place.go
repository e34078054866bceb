package origin

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// PlaceOf says where the user gave the value at a path.
func PlaceOf(stack *layer.Stack, path manifest.Path) finding.Place {
	part, ok := stack.Origin(path)
	if !ok {
		return finding.Place{Path: path}
	}
	return part.Place()
}

// PlaceInside says where a value was written, even if that is in the YAML of a setting's string.
func PlaceInside(stack *layer.Stack, s setting.Setting, path manifest.Path) finding.Place {
	part, ok := stack.Origin(path)
	if !ok || !s.IsText() || len(path) <= len(s.Path) {
		return PlaceOf(stack, path)
	}
	key, n := manifest.At(s.Shape, path[len(s.Path):])
	if key != nil {
		n = key
	}
	if n == nil {
		return part.Place()
	}
	place := part.PlaceInside(n.Line, n.Column)
	place.Path = path
	return place
}

// PlaceInTemplate finds the line that printed a line of a document, or failing that the nearest key above it.
func PlaceInTemplate(template render.File, rendered *manifest.File, line int) finding.Place {
	source, output := strings.Split(string(template.Data), "\n"), strings.Split(string(rendered.Text), "\n")
	for at := min(line, len(output)) - 1; at >= 0; at-- {
		key, _, isKey := strings.Cut(strings.TrimLeft(output[at], " -"), ":")
		if !isKey || key == "" {
			continue
		}
		starts := func(text string) bool { return strings.HasPrefix(strings.TrimLeft(text, " -"), key+":") }
		// The same key's turn in the output picks among its lines in the template.
		turn, best := len(slices.DeleteFunc(slices.Clone(output[:at]), func(text string) bool { return !starts(text) })), -1
		for n, text := range source {
			if starts(text) && (best < 0 || turn >= 0) {
				best, turn = n, turn-1
			}
		}
		if best >= 0 {
			return usage.TemplateLine(template, best+1)
		}
	}
	return usage.TemplateLine(template, 1)
}
