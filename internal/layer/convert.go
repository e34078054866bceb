package layer

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Tree gives a value of Helm's as nodes, with sorted keys and no positions.
func Tree(value any) *manifest.Node {
	switch v := value.(type) {
	case nil:
		return manifest.NewPlain("null")
	case string:
		return manifest.NewString(v)
	case float64:
		return manifest.NewPlain(strconv.FormatFloat(v, 'f', -1, 64))
	case []any:
		items := make([]*manifest.Node, len(v))
		for i, item := range v {
			items[i] = Tree(item)
		}
		return manifest.NewList(items...)
	case render.Values:
		entries := make([]manifest.Entry, 0, len(v))
		for _, key := range slices.Sorted(maps.Keys(v)) {
			entries = append(entries, manifest.Entry{Name: key, Value: Tree(v[key])})
		}
		return manifest.NewMapping(entries...)
	default:
		return manifest.NewPlain(fmt.Sprint(v))
	}
}

// helmValue gives a node as Helm reads it from a file, where every number is a float64.
func helmValue(n *manifest.Node) any { return withFloats(manifest.Value(n)) }

func withFloats(value any) any {
	switch v := value.(type) {
	case int64:
		return float64(v)
	case []any:
		for i := range v {
			v[i] = withFloats(v[i])
		}
	case render.Values:
		for key := range v {
			v[key] = withFloats(v[key])
		}
	}
	return value
}

// Override gives the values with a node at a path, which is not empty. They are not changed.
func Override(values render.Values, path manifest.Path, n *manifest.Node) render.Values {
	changed, _ := override(values, path, helmValue(n)).(render.Values)
	return changed
}

// Overlaid gives the values with a later file of values merged in. They are not changed.
func Overlaid(values render.Values, file *manifest.Node) render.Values {
	later, _ := helmValue(file).(render.Values)
	return render.Merge(values, later)
}

func override(in any, path manifest.Path, value any) any {
	if len(path) == 0 {
		return value
	}
	step := path[0]
	if step.IsIndex() {
		items, _ := in.([]any)
		changed := make([]any, max(len(items), step.Index+1))
		copy(changed, items)
		changed[step.Index] = override(changed[step.Index], path[1:], value)
		return changed
	}
	entries, _ := in.(render.Values)
	changed := make(render.Values, len(entries)+1)
	maps.Copy(changed, entries)
	changed[step.Key] = override(entries[step.Key], path[1:], value)
	return changed
}

// remove gives the values without the key at a path of keys.
func remove(values render.Values, path manifest.Path) render.Values {
	changed := maps.Clone(values)
	if len(path) == 1 {
		delete(changed, path[0].Key)
	} else if inner, ok := values[path[0].Key].(render.Values); ok {
		changed[path[0].Key] = remove(inner, path[1:])
	}
	return changed
}
