package repair

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// wrapInList supplies a missing dash.
func (p *planner) wrapInList(root *manifest.Node, f Fault) []proposal {
	key, found := f.Path.LastKey(), manifest.TypeOf(f.Value)
	switch {
	case f.Type.Kind != schema.List || f.Type.Elem == nil || wrapsItself(f):
		return nil
	case manifest.IsEmpty(f.Value):
		return replacing(root, f, manifest.NewList(), reshapes, Safe, "write [] for "+key)
	case found == manifest.Mapping && f.Type.Elem.Kind == schema.Object:
		if pairs := namedValues(f); pairs != nil {
			return replacing(root, f, pairs, reshapes, Unsafe, "write "+key+" as a list of name and value")
		}
	case found == manifest.Mapping && f.Type.Elem.Kind != schema.Map:
		return nil
	case found.IsScalar() && !isOneWord(manifest.Text(f.Value)):
		return nil
	}
	return replacing(root, f, manifest.NewList(f.Value), reshapes, Safe, "make "+key+" a list, with a dash")
}

// isOneWord is false for a string that may stand for several items, or for none.
func isOneWord(text string) bool {
	return text != "" && text != "null" && !strings.ContainsAny(text, " \t\n,;[]{}")
}

// namedValues reads a mapping such as {MODE: fast} as the items of env. It is nil for any other.
func namedValues(f Fault) *manifest.Node {
	fields := f.Type.Elem.Fields
	if fields["name"] == nil || fields["value"] == nil {
		return nil
	}
	var items []*manifest.Node
	for _, e := range manifest.WrittenEntries(f.Value) {
		if fields[e.Name] != nil || !manifest.TypeOf(e.Value).IsScalar() {
			return nil
		}
		items = append(items, manifest.NewMapping(
			manifest.Entry{Name: "name", Value: manifest.NewString(manifest.Text(e.Key))},
			manifest.Entry{Name: "value", Value: e.Value},
		))
	}
	return manifest.NewList(items...)
}

// listToMapping removes surplus dashes.
func (p *planner) listToMapping(root *manifest.Node, f Fault) []proposal {
	key, items := f.Path.LastKey(), manifest.Items(f.Value)
	if manifest.TypeOf(f.Value) != manifest.List || f.Type.Kind != schema.Object && f.Type.Kind != schema.Map {
		return nil
	}
	if len(items) == 0 {
		tier := Safe
		if isSelector(key) || endsInIndex(f.Path) {
			tier = Suggestion // {} matches everything, which [] may not have meant.
		}
		return replacing(root, f, manifest.NewMapping(), reshapes, tier, "write {} for "+key)
	}
	if len(items) == 1 && f.Type.Kind == schema.Map && manifest.TypeOf(items[0]) == manifest.String {
		return replacing(root, f, items[0], reshapes, Safe, "remove the dash under "+key)
	}
	var entries []manifest.Entry
	for _, item := range items {
		if manifest.TypeOf(item) != manifest.Mapping {
			return nil
		}
		for _, e := range manifest.WrittenEntries(item) {
			// Items that are no fields here may be alternatives, which joining would turn into conditions.
			foreign := f.Type.Kind == schema.Object && len(items) > 1 && !isNear(f.Type, e.Name)
			var ok bool
			if entries, ok = p.add(entries, e); !ok || foreign || p.budget <= 0 {
				return nil
			}
		}
	}
	return replacing(root, f, manifest.WithEntries(items[0], entries), reshapes, Safe, "make "+key+" a mapping, with no dash")
}

// isNear reports whether a key is a field of t, or of a mapping that t cannot do without.
func isNear(t *schema.Type, key string) bool {
	for name, field := range t.Fields {
		if field != nil && (strings.EqualFold(name, key) || field.Kind == schema.Object && isExpected(t, name) && isNear(field, key)) {
			return true
		}
	}
	return false
}

// wrapInMapping supplies the key above a list, or above a bare name.
func (p *planner) wrapInMapping(root *manifest.Node, f Fault) []proposal {
	if f.Type.Kind != schema.Object || manifest.IsEmpty(f.Value) {
		return nil
	}
	var proposals []proposal
	names := fieldNames(f.Type)
	for _, name := range names {
		tier := Safe
		switch field := f.Type.Fields[name]; {
		case manifest.TypeOf(f.Value) == manifest.String && len(names) == 1 && field.Kind == schema.String && isOneWord(manifest.Text(f.Value)):
		case manifest.TypeOf(f.Value) != manifest.List || !couldHold(field, manifest.Items(f.Value)[0]):
			continue
		case name == schema.RequiredKey:
			tier = Suggestion // Nothing says that the rule is a hard one.
		}
		wrapped := manifest.NewMapping(manifest.Entry{Name: name, Value: f.Value})
		proposals = append(proposals, replacing(root, f, wrapped, reshapes, tier, "put "+name+" under "+f.Path.LastKey())...)
	}
	return proposals
}

// couldHold reports whether t is a list of mappings that have a use for one of an item's keys.
func couldHold(t *schema.Type, item *manifest.Node) bool {
	if t.Kind != schema.List || t.Elem == nil || t.Elem.Kind != schema.Object {
		return false
	}
	return manifest.TypeOf(item) == manifest.String && LooksLikeStructure(manifest.Text(item)) ||
		slices.ContainsFunc(manifest.Entries(item), func(e manifest.Entry) bool { return hasField(t.Elem, e.Name, maxTypeDepth) })
}

// unwrapValue removes a key wrapped in itself, a list inside a list, or the dash before a single scalar.
func (p *planner) unwrapValue(root *manifest.Node, f Fault) []proposal {
	key, items := f.Path.LastKey(), manifest.Items(f.Value)
	switch {
	case wrapsItself(f):
		return replacing(root, f, manifest.WrittenEntries(f.Value)[0].Value, reshapes, Safe, "remove the surplus "+key)
	case len(items) > 0 && endsInIndex(f.Path):
		at := f.Path[len(f.Path)-1].Index
		return []proposal{{says: "remove the surplus dash in " + key, phase: reshapes, apply: func() *manifest.Node {
			return spliceItems(root, f.Path.Parent(), at, at+1, items...)
		}}}
	case len(items) == 1 && manifest.TypeOf(items[0]).IsScalar() && f.Type.Kind >= schema.String:
		return replacing(root, f, items[0], reshapes, Safe, "remove the dash under "+key)
	}
	return nil
}

func wrapsItself(f Fault) bool {
	entries := manifest.WrittenEntries(f.Value)
	return len(entries) == 1 && !endsInIndex(f.Path) && strings.EqualFold(entries[0].Name, f.Path.LastKey())
}
