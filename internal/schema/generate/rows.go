package main

import (
	"path"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/schema/swagger"
)

// kinds gives the definitions that can be the whole of a manifest.
func (r *release) kinds() []string {
	var names []string
	for name, d := range r.definitions {
		if len(d.Kinds) == 1 && d.Properties["metadata"] != nil && !strings.HasPrefix(name, "meta.") {
			names = append(names, name)
		}
	}
	return names
}

func (r *release) addKinds(t table) {
	for _, name := range r.kinds() {
		k := r.definitions[name].Kinds[0]
		t.add(row{k.Kind, path.Join(k.Group, k.Version), name}, r.minor)
	}
}

func (r *release) addFields(t table, required map[string]bool) {
	validated := r.reachable(false)
	for name := range r.reachable(true) {
		for field, d := range r.definitions[name].Properties {
			id, value := name+"."+field, r.typeName(d)
			isRequired := validated[name] && required[id]
			if enum := r.enum(id, isRequired); validated[name] && enum != nil {
				value += "=" + strings.Join(enum, ",")
			}
			if isRequired {
				value += " required"
			}
			t.add(row{name, field, value}, r.minor)
		}
	}
}

// reachable gives the definitions that the kinds use. The server drops a manifest's status
// after decoding it, so what only a status uses has types but is never validated.
func (r *release) reachable(throughStatus bool) map[string]bool {
	seen := map[string]bool{}
	for queue := r.kinds(); len(queue) > 0; queue = queue[1:] {
		d := r.definitions[queue[0]]
		if d == nil || seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for field, property := range d.Properties {
			if throughStatus || field != "status" {
				queue = append(queue, strings.TrimLeft(r.typeName(property), "[]{}"))
			}
		}
	}
	return seen
}

// typeName writes a type as a scalar's name or a definition's, after "[]" for a list and "{}" for a map.
func (r *release) typeName(d *swagger.Definition) string {
	switch {
	case d.Ref != "":
		return r.referenceName(shortName(d.Ref))
	case d.Items != nil:
		return "[]" + r.typeName(d.Items)
	case d.AdditionalProperties != nil:
		return "{}" + r.typeName(d.AdditionalProperties)
	case d.Type == "" || d.Type == "object":
		return "any"
	}
	return d.Type
}

func (r *release) referenceName(name string) string {
	switch name {
	case "api.resource.Quantity":
		return "quantity"
	case "util.intstr.IntOrString":
		return "intorstring"
	case "pkg.runtime.RawExtension", "meta.v1.FieldsV1":
		return "any"
	}
	if d := r.definitions[name]; d.Type != "object" {
		return r.typeName(d)
	}
	return name
}

// enum gives a field's legal values. The server takes "" for unset, unless the field is required or a pointer.
func (r *release) enum(id string, required bool) []string {
	values := r.enums[id]
	if values == nil {
		values = unpublishedEnum(id)
	}
	if values == nil || required || refusesEmpty(id) || slices.Contains(values, "") {
		return values
	}
	return append(slices.Clone(values), "")
}

// requiredFields says which fields the server refuses to do without. The newest release that has a field
// decides, because the published lists are corrected over time while the server's behaviour stays.
func requiredFields(all []*release) map[string]bool {
	required := map[string]bool{}
	for _, r := range all {
		for name, d := range r.definitions {
			for field, property := range d.Properties {
				published := slices.Contains(d.Required, field) && property.Type != "boolean"
				required[name+"."+field] = published && trustsRequired(name)
			}
		}
	}
	for _, id := range wronglyRequired() {
		required[id] = false
	}
	required["core.v1.Container.image"] = true
	return required
}
