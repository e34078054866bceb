package crd

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// recognise gives the Kubernetes type that values of unknown type evidently have, or nil.
// Many operators have an affinity of their own shape, so a key's name is never enough.
func recognise(at place, values []*manifest.Node) *schema.Type {
	if at.key == "spec" && (strings.EqualFold(at.parent, "podTemplate") || at.parent != "" && all(values, hasContainers)) {
		return schema.Corridor(schema.PodBlocks(schema.Newest))
	}
	role := roleByKey(at.key)
	if role == schema.NoRole || at.holdsText() && slices.ContainsFunc(values, isString) {
		return nil
	}
	evident := false
	for _, value := range values {
		value = parsed(value)
		if !manifest.IsEmpty(value) && !couldBe(role, value) {
			return nil
		}
		evident = evident || namesRule(value) || role == schema.Affinity && lacksRuleKey(value)
	}
	if !evident {
		return nil
	}
	return schema.Block(role)
}

// holdsText reports whether a string is what belongs at a place: an annotation, a variable, a file or a setting.
func (at place) holdsText() bool {
	parent := strings.ToLower(at.parent)
	return strings.ContainsAny(at.key, "./") || at.key == strings.ToUpper(at.key) || slices.ContainsFunc(
		[]string{"annotations", "data", "env", "environment", "vars", "variables", "args", "params", "parameters", "properties", "config"},
		func(name string) bool { return strings.HasSuffix(parent, name) })
}

func hasContainers(n *manifest.Node) bool {
	return isListOfMappings(manifest.Get(n, "containers"))
}

func roleByKey(key string) schema.Role {
	endsIn := func(role schema.Role) bool {
		return strings.EqualFold(key[max(len(key)-len(role.Key()), 0):], role.Key())
	}
	switch {
	case endsIn(schema.NodeAffinity):
		return schema.NodeAffinity
	case endsIn(schema.PodAffinity), endsIn(schema.PodAntiAffinity):
		return podRole(key)
	case endsIn(schema.Affinity):
		return schema.Affinity
	default:
		return schema.NoRole
	}
}

// parsed gives the structure inside a string, and any other node as it is.
func parsed(n *manifest.Node) *manifest.Node {
	if manifest.TypeOf(n) == manifest.String {
		if inner, err := manifest.ParseString(n); err == nil {
			return inner
		}
	}
	return n
}

// couldBe reports whether a value has the keys of a block, however they are nested below, and none of an operator's own.
func couldBe(role schema.Role, n *manifest.Node) bool {
	if manifest.TypeOf(n).IsScalar() {
		return spellsRule(n)
	}
	if items := manifest.Items(n); items != nil {
		return all(items, func(item *manifest.Node) bool { return couldBe(role, item) })
	}
	own := false
	for _, entry := range manifest.Entries(n) {
		switch {
		case manifest.TypeOf(parsed(entry.Value)).IsScalar() && !spellsRule(entry.Value):
			return false
		case schema.IsRuleListKey(entry.Name):
			own = own || role != schema.Affinity
		case role == schema.Affinity && isAffinityKey(entry.Name), entry.Name == role.Key():
			own = true
		case role == schema.Affinity:
			return false
		}
	}
	return own
}

func isAffinityKey(key string) bool {
	for name := range schema.Block(schema.Affinity).Fields {
		if suggest.IsNearMiss(key, name) {
			return true
		}
	}
	return false
}

// spellsRule reports whether a string holds a rule, even one that does not parse. The bare key may be an operator's own setting.
func spellsRule(n *manifest.Node) bool {
	text := manifest.Text(n)
	return schema.IsRuleListKey(text) && strings.Contains(text, ":")
}

// namesRule reports whether the key of a required or preferred rule, which only Kubernetes uses, is anywhere below n.
func namesRule(n *manifest.Node) bool {
	if manifest.TypeOf(n) == manifest.String {
		return spellsRule(n)
	}
	return slices.ContainsFunc(manifest.Items(n), namesRule) ||
		slices.ContainsFunc(everyCopy(n), func(e manifest.Entry) bool {
			return schema.IsRuleListKey(e.Name) && !isOwnRule(e.Value) || namesRule(e.Value)
		})
}

// isOwnRule reports whether an operator has borrowed a rule's key for a switch or a list of names, which no slip makes of terms.
func isOwnRule(n *manifest.Node) bool {
	isName := func(item *manifest.Node) bool {
		return manifest.TypeOf(item).IsScalar() && !strings.ContainsAny(manifest.Text(item), ":=<{")
	}
	items := manifest.Items(n)
	return manifest.TypeOf(n) == manifest.Bool || len(items) > 0 && all(items, isName)
}

// lacksRuleKey reports whether an affinity has Kubernetes' terms directly under their kind, with no required or preferred between.
func lacksRuleKey(affinity *manifest.Node) bool {
	isTerms := func(n *manifest.Node) bool {
		return manifest.Get(n, "nodeSelectorTerms") != nil || manifest.Get(n, "podAffinityTerm") != nil
	}
	return slices.ContainsFunc(manifest.Entries(affinity), func(e manifest.Entry) bool {
		return isTerms(e.Value) || slices.ContainsFunc(manifest.Items(e.Value), isTerms)
	})
}

// everyCopy gives a mapping's entries, and those that a later copy of their key erases.
func everyCopy(n *manifest.Node) []manifest.Entry {
	entries := manifest.Entries(n)
	if written := manifest.WrittenEntries(n); len(written) > len(entries) {
		return written
	}
	return entries
}
