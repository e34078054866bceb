package repair

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// maxCopies bounds the work of merging, which grows with the square of their number.
const maxCopies = 16

// mergeCopies writes a repeated key once, with all that its copies hold.
func (p *planner) mergeCopies(root *manifest.Node, f Fault) []proposal {
	copies, key := p.copiesOf(root, f.Path), f.Path.LastKey()
	if len(copies) > maxCopies {
		return nil
	}
	merged, tier := copies[0].Value, Unsafe
	for _, next := range copies[1:] {
		if !Covers(merged, next.Value) && !Covers(next.Value, merged) && endsInIndex(f.Path.Parent()) {
			return nil // These are more likely two items, the second with no dash.
		}
		if merged = p.merge(key, merged, next.Value, &tier); merged == nil {
			return nil
		}
	}
	return []proposal{{says: "write " + key + " once, with what both copies hold", tier: tier, phase: respells, apply: func() *manifest.Node {
		mapping := valueAt(root, f.Path.Parent())
		entries := slices.DeleteFunc(manifest.WrittenEntries(mapping), func(e manifest.Entry) bool { return e.Name == key && e.Key != copies[0].Key })
		entries[manifest.Find(entries, key)].Value = merged
		return manifest.With(root, f.Path.Parent(), manifest.WithEntries(mapping, entries))
	}}}
}

// merge gives a value with all of two, or nil if they conflict. Two lists are put end to end, but only as
// a suggestion: the later may have been meant to replace the earlier.
func (p *planner) merge(key string, a, b *manifest.Node, tier *Tier) *manifest.Node {
	switch p.budget -= width(a) + width(b); {
	case p.budget <= 0:
		return nil
	case isVacant(key, b) || manifest.Equal(a, b):
		return a
	case isVacant(key, a):
		return b
	case manifest.TypeOf(a) != manifest.TypeOf(b) || manifest.TypeOf(a).IsScalar() || isSelector(key):
		return nil
	case manifest.TypeOf(a) == manifest.List:
		*tier = Suggestion
		return manifest.WithItems(a, slices.Concat(manifest.Items(a), manifest.Items(b)))
	}
	entries := manifest.WrittenEntries(a)
	for _, e := range manifest.WrittenEntries(b) {
		p.budget -= len(entries)
		if at := manifest.Find(entries, e.Name); at < 0 && p.budget > 0 {
			entries = append(entries, e)
		} else if at < 0 {
			return nil
		} else if entries[at].Value = p.merge(e.Name, entries[at].Value, e.Value, tier); entries[at].Value == nil {
			return nil
		}
	}
	return manifest.WithEntries(a, entries)
}
