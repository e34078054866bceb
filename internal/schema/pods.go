package schema

import (
	"maps"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// PodPlace is where an object describes some of its pods.
type PodPlace struct {
	Path manifest.Path
	// Fields lead from the object to each block that these pods take, whether it is written or not.
	Fields map[Role]manifest.Path
}

// PodPlaces lists those of an object. An operator makes pods even if nothing is said about them, so a place counts
// once the component around it is written.
func PodPlaces(object *manifest.Node, t *Type) []PodPlace {
	return appendPodPlaces(nil, object, t, nil)
}

func appendPodPlaces(places []PodPlace, n *manifest.Node, t *Type, path manifest.Path) []PodPlace {
	if t == nil || manifest.Value(manifest.Get(n, "enabled")) == false {
		return places
	}
	for i, item := range manifest.Items(n) {
		places = appendPodPlaces(places, item, t.Elem, path.Index(i))
	}
	own := PodPlace{path, map[Role]manifest.Path{}}
	if own.addFields(t, path); len(own.Fields) > 0 {
		places = append(places, own)
	}
	if t.Role == PodSpec {
		return places
	}
	for _, key := range slices.Sorted(maps.Keys(t.Fields)) {
		isWrapper := slices.Contains([]string{"spec", "template", "podTemplate", "pod"}, key)
		if child := manifest.Get(n, key); !IsBlockKey(key) && key != "metadata" && (isWrapper || manifest.TypeOf(child) != manifest.Null) {
			places = appendPodPlaces(places, child, t.Fields[key], path.Key(key))
		}
	}
	return places
}

// addFields also looks into an affinity of an operator's own shape, which holds other blocks.
func (p PodPlace) addFields(t *Type, path manifest.Path) {
	for key, field := range t.Fields {
		switch {
		case field == nil:
		case field.Role.IsBlock():
			p.Fields[field.Role] = path.Key(key)
		case IsBlockKey(key):
			p.addFields(field, path.Key(key))
		}
	}
}
