package crd

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

//go:embed pods.txt
var podTable string

// Pod is one sort of pod that a well-known operator runs for a resource.
type Pod struct {
	// Holders keep its scheduling fields, or would if it had any. A later one overrides an earlier.
	Holders []Holder
	// Labels are those that it is known to have. The operator may add others.
	Labels      map[string]string
	OnEveryNode bool
}

// Holder is an object in a resource, with the scheduling fields that it takes.
type Holder struct {
	Path manifest.Path
	Type *schema.Type
}

// NeedsContainers reports whether the CRD refuses the object without a list of containers, even an empty one.
func (h Holder) NeedsContainers() bool {
	return h.Type != nil && slices.Contains(h.Type.Required, "containers")
}

// Pods gives those of a resource, or none if its operator is not known.
func Pods(root *manifest.Node) (pods []Pod) {
	apiVersion, kind := text(root, "apiVersion"), text(root, "kind")
	known := operatorType(apiVersion, kind)
	if known == nil {
		return nil
	}
	group, _, _ := strings.Cut(apiVersion, "/")
	for columns := range podRows {
		if columns[0] != group || !listed(columns[1], kind) {
			continue
		}
		pod, runs := describePod(root, columns[3:])
		if !runs {
			continue
		}
		places := strings.Split(columns[2], ",")
		for _, at := range expand(root, nil, strings.Split(places[0], ".")) {
			pod.Holders = []Holder{{at, known.At(at)}}
			for _, place := range places[1:] {
				pod.Holders = append(pod.Holders, Holder{dotted(place), known.At(dotted(place))})
			}
			if known.At(at) != nil { // Another version of the kind has these pods.
				pods = append(pods, pod)
			}
		}
	}
	return pods
}

// KindsWithPods gives the kinds that Pods knows.
func KindsWithPods() (kinds []string) {
	for columns := range podRows {
		kinds = append(kinds, strings.Split(columns[1], ",")...)
	}
	return kinds
}

func podRows(yield func(columns []string) bool) {
	for line := range strings.Lines(podTable) {
		if columns := strings.Fields(line); len(columns) > 0 && columns[0] != "#" && !yield(columns) {
			return
		}
	}
}

// describePod reads the last columns of a row.
func describePod(root *manifest.Node, words []string) (pod Pod, runs bool) {
	pod.Labels, runs = map[string]string{}, true
	for _, word := range words {
		switch verb, operand, _ := strings.Cut(word, ":"); verb {
		case "if":
			runs = runs && has(root, operand)
		case "unless":
			runs = runs && !has(root, operand)
		case "daemon":
			pod.OnEveryNode = has(root, operand)
		case "labels":
			_, labels := manifest.At(root, dotted(operand))
			maps.Copy(pod.Labels, manifest.Texts(labels))
		default:
			key, value, _ := strings.Cut(word, "=")
			pod.Labels[key] = strings.Replace(value, "NAME", text(root, "metadata", "name"), 1)
		}
	}
	return pod, runs
}

func has(root *manifest.Node, condition string) bool {
	place, wanted, compares := strings.Cut(condition, "=")
	_, value := manifest.At(root, dotted(place))
	return !isNull(value) && (!compares || manifest.Text(value) == wanted)
}

func dotted(place string) manifest.Path { return manifest.Keys(strings.Split(place, ".")...) }

// expand gives the paths that the steps of a row stand for in a resource.
func expand(n *manifest.Node, at manifest.Path, steps []string) []manifest.Path {
	if len(steps) == 0 {
		return []manifest.Path{at}
	}
	key, isList := strings.CutSuffix(steps[0], "[]")
	key, isNeeded := strings.CutSuffix(key, "?")
	value := manifest.Get(n, key)
	if isNeeded && isNull(value) {
		return nil
	}
	if !isList {
		return expand(value, at.Key(key), steps[1:])
	}
	var paths [][]manifest.Path
	for i, item := range manifest.Items(value) {
		paths = append(paths, expand(item, at.Key(key).Index(i), steps[1:]))
	}
	return slices.Concat(paths...)
}
