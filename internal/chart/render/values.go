package render

import "maps"

// Values is a tree of values as Helm holds it.
type Values = map[string]any

// Merge lays one values file over another: mappings merge, all else is replaced. Neither is changed.
func Merge(under, over Values) Values {
	merged := make(Values, len(under)+len(over))
	maps.Copy(merged, under)
	for key, value := range over {
		if upper, ok := value.(Values); ok {
			if lower, ok := merged[key].(Values); ok {
				value = Merge(lower, upper)
			}
		}
		merged[key] = value
	}
	return merged
}
