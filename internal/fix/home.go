package fix

// This file finds the keys that a chart reads in place of one that it never reads.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/helm-affinity/helm-affinity/internal/chart/flow"
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// Homes searches one chart. It renders nothing.
type Homes struct {
	v          *rendered.Result
	vocabulary *usage.Vocabulary
	// declared holds the keys of the defaults, and known those and all that templates name, which costs far more.
	declared, known func() byLastWord
	// under remembers the keys below a path.
	under map[string][]string
}

// Home is where a value may belong.
type Home struct {
	// Keys are equally likely. The value's own parent among them means that its keys belong one level up.
	Keys []manifest.Path
	// IsSure is set if there is one reading.
	IsSure bool
	// Beside lists the keys that the chart reads at the value's level, if none is like it.
	Beside []string
}

// NewHomes gives the search for the chart of a render.
func NewHomes(v *rendered.Result, vocabulary *usage.Vocabulary) *Homes {
	h := &Homes{v: v, vocabulary: vocabulary, under: map[string][]string{}}
	h.declared = sync.OnceValue(func() byLastWord { return byLastWord{}.withKeysOf(nil, v.Usage.Defaults) })
	h.known = sync.OnceValue(func() byLastWord {
		keys := byLastWord{}.withKeysOf(nil, v.Usage.Defaults)
		for _, path := range v.Flow().Paths() {
			if !v.Usage.Declares(path) {
				keys.add(path)
			}
		}
		return keys
	})
	return h
}

// byLastWord finds paths by the last word of their last key.
type byLastWord map[string][]manifest.Path

func (keys byLastWord) add(path manifest.Path) {
	word := lastWord(path.LastKey())
	keys[word] = append(keys[word], path)
}

func (keys byLastWord) withKeysOf(path manifest.Path, values render.Values) byLastWord {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		// A global is written once, at the top.
		if below, _ := values[name].(render.Values); name != "global" || len(path) == 0 {
			keys.add(path.Key(name))
			keys.withKeysOf(path.Key(name), below)
		}
	}
	return keys
}

// Of finds the home of a value that nothing reads. It tries the likelier kinds of mistake first.
func (h *Homes) Of(path manifest.Path, n *manifest.Node) Home {
	var partial []manifest.Path
	for _, kind := range []struct {
		find   func(manifest.Path) []manifest.Path
		isSure bool
	}{
		{h.undotted, true}, {h.respeltOrMoved, true}, {h.atOtherLevel, true}, {h.underChartName, true},
		{h.renamed, false}, {h.elsewhere, false}, {h.endingAlike, false},
	} {
		found := slices.DeleteFunc(kind.find(path), func(to manifest.Path) bool { return slices.Equal(to, path.Parent()) && len(manifest.Entries(n)) == 0 })
		whole := slices.DeleteFunc(slices.Clone(found), func(to manifest.Path) bool { return !h.hasKindOf(to, n) || !h.takesAll(to, n) })
		if !kind.isSure {
			whole = nearest(path, whole)
		}
		switch {
		case len(whole) > 0 && (kind.isSure || partial == nil):
			return Home{Keys: whole, IsSure: kind.isSure && len(whole) == 1}
		case partial == nil && kind.isSure && len(found) > 0:
			partial = found
		}
	}
	if partial != nil {
		return Home{Keys: partial}
	}
	return Home{Beside: h.v.Flow().Children(path.Parent())}
}

// nearest keeps the guesses that stand closest to a path, or none if that leaves too many to be of help.
func nearest(path manifest.Path, guesses []manifest.Path) []manifest.Path {
	const most = 4
	for {
		path = path.Parent()
		switch near := slices.DeleteFunc(slices.Clone(guesses), func(to manifest.Path) bool { return !to.HasPrefix(path) }); {
		case len(near) > most:
			return nil
		case len(near) > 0 || len(path) == 0:
			return near
		}
	}
}

// IsMisspelt reports whether a key is a near miss of one that the chart reads beside it.
func (h *Homes) IsMisspelt(path manifest.Path) bool { return len(h.respelt(path)) > 0 }

func (h *Homes) isRead(path manifest.Path) bool { return h.v.Flow().Use(path).Kind != flow.Unread }

// hasKindOf reports whether a value and the default at a path are both mappings, or neither is.
func (h *Homes) hasKindOf(to manifest.Path, n *manifest.Node) bool {
	own := h.v.Usage.DefaultAt(to)
	return manifest.IsEmpty(own) || manifest.IsEmpty(n) || (manifest.TypeOf(own) == manifest.Mapping) == (manifest.TypeOf(n) == manifest.Mapping)
}

// takesAll reports whether the chart reads a path, and every key of a value under it.
func (h *Homes) takesAll(to manifest.Path, n *manifest.Node) bool {
	entries := manifest.Entries(n)
	if len(entries) == 0 {
		return h.isRead(to)
	}
	return !slices.ContainsFunc(entries, func(e manifest.Entry) bool { return !h.takesAll(to.Key(e.Name), e.Value) })
}

// keysUnder lists the keys below a path that the templates name, or that the chart declares and may read.
func (h *Homes) keysUnder(path manifest.Path) []string {
	keys, known := h.under[path.String()]
	if !known {
		named := h.v.Flow().Children(path)
		keys = append(slices.DeleteFunc(h.vocabulary.KeysUnder(path), func(key string) bool {
			isSubchart := len(h.v.Usage.ScopeOf(path.Key(key)).Keys) > len(path)
			return slices.Contains(named, key) || !isSubchart && !h.isRead(path.Key(key))
		}), named...)
		slices.Sort(keys)
		h.under[path.String()] = keys
	}
	return keys
}

func (h *Homes) undotted(path manifest.Path) []manifest.Path {
	if to := path.Parent().Key(strings.Split(path.LastKey(), ".")...); IsDotted(path[len(path)-1]) && h.isRead(to) {
		return []manifest.Path{to}
	}
	return nil
}

// respeltOrMoved gives the near misses of a key, with the readings that compete with them: tag may be tags or image.tag.
func (h *Homes) respeltOrMoved(path manifest.Path) []manifest.Path {
	if found := h.respelt(path); len(found) > 0 {
		return append(found, nearestLevels(path, h.inSameChart(path, h.declared()))...)
	}
	return nil
}

// respelt gives the nearest keys beside one, if they are a slip or two away. A subchart's alias hides its name.
func (h *Homes) respelt(path manifest.Path) []manifest.Path {
	key := path.LastKey()
	for _, isLike := range []func(string) bool{
		func(known string) bool { return suggest.Fold(key) == suggest.Fold(known) },
		func(known string) bool { return suggest.IsOneSlip(key, known) },
		func(known string) bool {
			word, meant := suggest.Fold(key), suggest.Fold(known)
			return !suggest.IsOfSeries(key, known) && (suggest.IsNearMiss(word, meant) || suggest.IsShuffled(word, meant))
		},
		func(known string) bool {
			scope := h.v.Usage.ScopeOf(path.Parent().Key(known))
			return len(scope.Keys) == len(path) && scope.Name == key
		},
	} {
		if found := h.beside(path, isLike); len(found) > 0 {
			return found
		}
	}
	return nil
}

// renamed gives the keys beside one that start alike for most of the shorter, as replicas and replicaCount do.
func (h *Homes) renamed(path manifest.Path) []manifest.Path {
	const shortest = 4
	key := suggest.Fold(path.LastKey())
	return h.beside(path, func(known string) bool {
		known = suggest.Fold(known)
		stem := min(len(key), len(known)) - 1
		return stem >= shortest && key[:stem] == known[:stem]
	})
}

func (h *Homes) beside(path manifest.Path, isLike func(string) bool) (found []manifest.Path) {
	for _, known := range h.keysUnder(path.Parent()) {
		if known != path.LastKey() && isLike(known) {
			found = append(found, path.Parent().Key(known))
		}
	}
	return found
}

func (h *Homes) atOtherLevel(path manifest.Path) []manifest.Path {
	return nearestLevels(path, slices.DeleteFunc(h.elsewhere(path), func(to manifest.Path) bool { return !h.isRead(to) }))
}

// nearestLevels keeps the paths to the same key that only add or only leave out the fewest levels, such as the name of a subchart.
func nearestLevels(path manifest.Path, found []manifest.Path) []manifest.Path {
	found = slices.DeleteFunc(found, func(to manifest.Path) bool {
		return to.LastKey() != path.LastKey() || len(to) == len(path) || !isWithin(path, to) && !isWithin(to, path)
	})
	distance := func(to manifest.Path) int { return max(len(to)-len(path), len(path)-len(to)) }
	slices.SortStableFunc(found, func(a, b manifest.Path) int { return cmp.Compare(distance(a), distance(b)) })
	if far := slices.IndexFunc(found, func(to manifest.Path) bool { return distance(to) > distance(found[0]) }); far > 0 {
		return found[:far]
	}
	return found
}

// isWithin reports whether the steps of a path all come in another, in order.
func isWithin(short, long manifest.Path) bool {
	for _, step := range long {
		if len(short) > 0 && short[0] == step {
			short = short[1:]
		}
	}
	return len(short) == 0
}

// underChartName is for values that stand under the name of their own chart or release, as they would for an umbrella,
// or under the word by which a HelmRelease holds them. Any other key may be a component that the chart has dropped.
func (h *Homes) underChartName(path manifest.Path) []manifest.Path {
	scope := h.v.Usage.ScopeOf(path)
	names := []string{suggest.Fold(scope.Name), suggest.Fold(h.v.Name), "values"}
	if len(path) == len(scope.Keys)+1 && slices.Contains(names, suggest.Fold(path.LastKey())) {
		return []manifest.Path{path.Parent()}
	}
	return nil
}

func (h *Homes) elsewhere(path manifest.Path) []manifest.Path {
	return slices.DeleteFunc(h.endingAlike(path), func(to manifest.Path) bool { return to.LastKey() != path.LastKey() })
}

// endingAlike gives the keys with the same last word, as auth.adminPassword is for dbPassword.
func (h *Homes) endingAlike(path manifest.Path) []manifest.Path {
	return h.inSameChart(path, h.known())
}

// inSameChart leaves out the keys of a parent: what is written for a subchart is not meant for it.
func (h *Homes) inSameChart(path manifest.Path, keys byLastWord) []manifest.Path {
	chart := manifest.Keys(h.v.Usage.ScopeOf(path).Keys...)
	return slices.DeleteFunc(slices.Clone(keys[lastWord(path.LastKey())]), func(to manifest.Path) bool { return !to.HasPrefix(chart) })
}

func lastWord(key string) string {
	start := strings.LastIndexFunc(strings.TrimRightFunc(key, unicode.IsUpper), func(r rune) bool { return !unicode.IsLower(r) })
	return suggest.Fold(key[max(start, 0):])
}
