package origin

import (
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
