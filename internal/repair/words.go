package repair

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// isBlockWord reports whether a key is a field of some scheduling block.
func isBlockWord(key string) bool {
	return schema.IsSchedulingKey(key) || schema.FindBlock(func(r schema.Role) bool { return hasField(schema.Block(r), key, maxTypeDepth) }) != schema.NoRole
}

// maxTypeDepth is as deep as any scheduling block goes, and ends a descent into a cyclic type.
const maxTypeDepth = 10

// hasField reports whether a key, in any letter case, is a field of t or of a type below it.
func hasField(t *schema.Type, key string, depth int) bool {
	if t == nil || depth == 0 {
		return false
	}
	for name, field := range t.Fields {
		if field != nil && strings.EqualFold(name, key) || hasField(field, key, depth-1) {
			return true
		}
	}
	return hasField(t.Elem, key, depth-1)
}

// HoldsScheduling reports whether a scheduling rule is written somewhere below a node.
func HoldsScheduling(n *manifest.Node) bool {
	return slices.ContainsFunc(manifest.Items(n), HoldsScheduling) || slices.ContainsFunc(manifest.Entries(n), IsOrHoldsRule)
}

// IsOrHoldsRule reports whether an entry is a scheduling rule, or has one below it.
func IsOrHoldsRule(e manifest.Entry) bool {
	return schema.IsSchedulingKey(e.Name) && !manifest.IsEmpty(e.Value) || HoldsScheduling(e.Value)
}

// IsAboutScheduling reports whether an unknown key or its value is evidently part of a scheduling rule.
// Any other unknown key may be a field that is newer than the schema.
func IsAboutScheduling(m schema.Misfit) bool {
	key := m.Path.LastKey()
	if schema.IsSchedulingKey(key) || HoldsScheduling(m.Value) {
		return true
	}
	return m.Block != nil && (isBlockWord(key) || strings.Contains(key, "/") ||
		slices.ContainsFunc(manifest.Entries(m.Value), func(e manifest.Entry) bool { return isBlockWord(e.Name) }))
}

// LooksLikeStructure reports whether a string is a mapping or a list written out, rather than a word.
func LooksLikeStructure(text string) bool {
	text = strings.TrimSpace(text)
	return strings.ContainsAny(text, "{[\n") || strings.Contains(text, ": ") || strings.HasPrefix(text, "- ")
}

// nearMiss gives the one legal word that a word was evidently meant to be, or "".
func nearMiss(word string, legal []string) string {
	var near []string
	for _, candidate := range legal {
		if strings.EqualFold(word, candidate) {
			return candidate
		}
		if a, b := suggest.Fold(word), suggest.Fold(candidate); b != "" && sameSense(a, b) && isClose(a, b) {
			near = append(near, candidate)
		}
	}
	if len(near) != 1 {
		return ""
	}
	return near[0]
}

func isClose(word, legal string) bool {
	isCutShort := schema.IsRuleListKey(legal) && len(word) >= len("required") && strings.HasPrefix(legal, word)
	return isCutShort || suggest.IsNearMiss(word, legal)
}

// sameSense is false for words that differ in a part which turns their meaning around.
func sameSense(word, legal string) bool {
	for _, pair := range [][2]string{{"node", "pod"}, {"required", "preferred"}, {"min", "max"}} {
		if strings.HasPrefix(word, pair[0]) && strings.HasPrefix(legal, pair[1]) || strings.HasPrefix(word, pair[1]) && strings.HasPrefix(legal, pair[0]) {
			return false
		}
	}
	return !slices.ContainsFunc([]string{"anti", "mis", "not", "no", "un"}, func(part string) bool {
		return word != legal && (strings.Replace(word, part, "", 1) == legal || strings.Replace(legal, part, "", 1) == word)
	})
}

// Covers reports whether a node holds all that another does.
func Covers(n, other *manifest.Node) bool {
	if manifest.TypeOf(n) != manifest.Mapping || manifest.TypeOf(other) != manifest.Mapping {
		return manifest.IsEmpty(other) || manifest.Equal(n, other)
	}
	values := map[string]*manifest.Node{}
	for _, e := range manifest.Entries(n) {
		values[e.Name] = e.Value
	}
	return !slices.ContainsFunc(manifest.Entries(other), func(e manifest.Entry) bool { return !Covers(values[e.Name], e.Value) })
}
