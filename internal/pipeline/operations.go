package pipeline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// jsonPatch gives the entry of a post-renderer's patches that turns a rendered object into the repaired one.
// A strategic merge cannot replace a string by a mapping, and leaves stray keys, so it is a JSON patch.
func jsonPatch(object finding.Object, before, after *manifest.Node) *manifest.Node {
	target := []manifest.Entry{field("kind", object.Kind), field("name", object.Name)}
	if group, _, ok := strings.Cut(object.APIVersion, "/"); ok {
		target = slices.Insert(target, 0, field("group", group))
	}
	if namespace := manifest.Text(manifest.Get(before, "metadata", "namespace")); namespace != "" {
		target = append(target, field("namespace", namespace))
	}
	return manifest.NewMapping(
		manifest.Entry{Name: "target", Value: manifest.NewMapping(target...)},
		manifest.Entry{Name: "patch", Value: manifest.NewLiteral(manifest.Format(manifest.NewList(operations("", before, after)...)))},
	)
}

// operations uses only what succeeds whether or not the chart still has the fault: "add" sets a key that may
// exist, and a stray key is added before it is removed.
func operations(pointer string, before, after *manifest.Node) []*manifest.Node {
	var ops []*manifest.Node
	for _, entry := range manifest.Entries(after) {
		at, old := below(pointer, entry.Name), manifest.Get(before, entry.Name)
		switch items := manifest.Items(entry.Value); {
		case old != nil && manifest.Equal(old, entry.Value):
		case schema.RoleOfKey(entry.Name).IsPodField():
			// It is set whole: a mended chart may lay out its inside differently, or leave it out.
			ops = append(ops, operation("add", at, entry.Value))
		case manifest.TypeOf(old) == manifest.Mapping && manifest.TypeOf(entry.Value) == manifest.Mapping:
			ops = append(ops, operations(at, old, entry.Value)...)
		case areParallelMappings(manifest.Items(old), items):
			for i, item := range items {
				ops = append(ops, operations(below(at, strconv.Itoa(i)), manifest.Items(old)[i], item)...)
			}
		default:
			ops = append(ops, operation("add", at, entry.Value))
		}
	}
	for _, entry := range manifest.Entries(before) {
		if at := below(pointer, entry.Name); manifest.Get(after, entry.Name) == nil {
			ops = append(ops, operation("add", at, manifest.NewMapping()), operation("remove", at, nil))
		}
	}
	return ops
}

func areParallelMappings(a, b []*manifest.Node) bool {
	return len(a) > 0 && len(a) == len(b) &&
		!slices.ContainsFunc(slices.Concat(a, b), func(n *manifest.Node) bool { return manifest.TypeOf(n) != manifest.Mapping })
}

func below(pointer, key string) string {
	return pointer + "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
}

func operation(op, pointer string, value *manifest.Node) *manifest.Node {
	entries := []manifest.Entry{field("op", op), field("path", pointer)}
	if value != nil {
		entries = append(entries, manifest.Entry{Name: "value", Value: value})
	}
	return manifest.NewMapping(entries...)
}

func field(name, text string) manifest.Entry {
	return manifest.Entry{Name: name, Value: manifest.NewString(text)}
}
