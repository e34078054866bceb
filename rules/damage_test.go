package rules

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// spot is a value in a scheduling block, or the block itself.
type spot struct {
	root, value *manifest.Node
	path        manifest.Path
	rand        *rand.Rand
}

// damage is one fault of shape. It gives nil where it does not apply.
type damage struct {
	name  string
	apply func(spot) *manifest.Node
}

func damages() []damage {
	return []damage{
		{"YAML string", func(s spot) *manifest.Node { return s.stringify(manifest.NewLiteral(manifest.Format(s.value))) }},
		{"JSON string", func(s spot) *manifest.Node { return s.stringify(manifest.NewString(string(manifest.JSON(s.value)))) }},
		{"children as siblings", spot.spill},
		{"one level up", spot.dedent},
		{"inside a neighbour", spot.indent},
		{"wrapped in itself", spot.selfWrap},
		{"missing wrapper", spot.dropWrapper},
		{"missing dash", spot.dropDash},
		{"surplus dash", spot.addDash},
		{"split item", spot.split},
		{"letter case", spot.capitalise},
		{"quoted number", spot.quote},
	}
}

// spots lists the values of the scheduling blocks, wherever earlier damage has left them.
func spots(root *manifest.Node, path manifest.Path, inBlock bool, r *rand.Rand) []spot {
	_, value := manifest.At(root, path)
	inBlock = inBlock || slices.Contains([]string{"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints"}, path.LastKey())
	var found []spot
	if inBlock {
		found = append(found, spot{root, value, path, r})
	}
	for _, e := range manifest.Entries(value) {
		found = append(found, spots(root, path.Key(e.Name), inBlock, r)...)
	}
	for i := range manifest.Items(value) {
		found = append(found, spots(root, path.Index(i), inBlock, r)...)
	}
	return found
}

func (s spot) key() string { return s.path[len(s.path)-1].Key }

func (s spot) isLabel() bool {
	return strings.HasPrefix(s.key(), "example.com/") || strings.HasPrefix(s.key(), "w") && len(s.key()) > 1 && s.key()[1] <= '9'
}

func (s spot) parent() *manifest.Node {
	_, parent := manifest.At(s.root, s.path.Parent())
	return parent
}

func (s spot) become(value *manifest.Node) *manifest.Node {
	return manifest.With(s.root, s.path, value)
}

func (s spot) stringify(text *manifest.Node) *manifest.Node {
	if s.key() == "" || len(s.value.Content) == 0 {
		return nil
	}
	return s.become(text)
}

// replaceEntry puts entries in the place of the spot's own, unless that would repeat a key.
func (s spot) replaceEntry(entries ...manifest.Entry) *manifest.Node {
	siblings := manifest.Entries(s.parent())
	at := manifest.Find(siblings, s.key())
	changed := manifest.NewMapping(slices.Replace(siblings, at, at+1, entries...)...)
	if 2*len(manifest.Entries(changed)) != len(changed.Content) {
		return nil
	}
	return manifest.With(s.root, s.path.Parent(), changed)
}

func (s spot) spill() *manifest.Node {
	if s.key() == "" || len(manifest.Entries(s.value)) == 0 {
		return nil
	}
	return s.replaceEntry(append([]manifest.Entry{field(s.key(), manifest.NewPlain(""))}, manifest.Entries(s.value)...)...)
}

// moveTo moves a field, but no label: one label alone fits too many places. It leaves no mapping empty, which is spill's fault.
func (s spot) moveTo(into manifest.Path) *manifest.Node {
	_, home := manifest.At(s.root, into)
	if s.key() == "" || s.isLabel() || len(manifest.Entries(s.parent())) < 2 || manifest.TypeOf(home) != manifest.Mapping || manifest.Get(home, s.key()) != nil {
		return nil
	}
	if s.isValidIn(strings.ToLower(into.LastKey())) {
		return nil
	}
	return manifest.Without(manifest.With(s.root, into.Key(s.key()), s.value), s.path)
}

// isValidIn reports whether the spot's key is valid under another. Moving it there makes another rule, not a fault.
func (s spot) isValidIn(other string) bool {
	switch key := strings.ToLower(s.key()); other {
	case "labelselector", "namespaceselector":
		return strings.HasPrefix(key, "match")
	case "podaffinity", "podantiaffinity":
		return strings.Contains(key, "duringscheduling")
	case "nodeselector":
		return manifest.TypeOf(s.value).IsScalar()
	default:
		return false
	}
}

func (s spot) dedent() *manifest.Node {
	into := s.path.Parent()
	for into[len(into)-1].IsIndex() {
		into = into.Parent()
	}
	return s.moveTo(into.Parent())
}

func (s spot) indent() *manifest.Node {
	siblings := manifest.Entries(s.parent())
	if len(siblings) == 0 {
		return nil
	}
	neighbour := siblings[s.rand.IntN(len(siblings))]
	into := s.path.Parent().Key(neighbour.Name)
	if items := manifest.Items(neighbour.Value); len(items) > 0 {
		into = into.Index(len(items) - 1)
	}
	if neighbour.Name == s.key() {
		return nil
	}
	return s.moveTo(into)
}

func (s spot) selfWrap() *manifest.Node {
	if s.key() == "" || len(s.value.Content) == 0 {
		return nil
	}
	return s.become(manifest.NewMapping(field(s.key(), s.value)))
}

// dropWrapper drops the wrappers that carry no meaning. With no namespaceSelector around them,
// its keys are exactly a damaged labelSelector's.
func (s spot) dropWrapper() *manifest.Node {
	switch s.key() {
	case "podAffinityTerm", "preference", "labelSelector", "affinity":
		if entries := manifest.Entries(s.value); len(entries) > 0 {
			return s.replaceEntry(entries...)
		}
	case "nodeSelectorTerms":
		if len(manifest.Entries(s.parent())) == 1 {
			return manifest.With(s.root, s.path.Parent(), s.value)
		}
	}
	return nil
}

func (s spot) dropDash() *manifest.Node {
	if items := manifest.Items(s.value); len(items) == 1 {
		return s.become(items[0])
	}
	return nil
}

func (s spot) addDash() *manifest.Node {
	if s.key() == "" || len(manifest.Entries(s.value)) == 0 {
		return nil
	}
	return s.become(manifest.NewList(s.value))
}

func (s spot) split() *manifest.Node {
	entries := manifest.Entries(s.value)
	if s.key() != "" || len(entries) < 2 {
		return nil
	}
	at, cut := s.path[len(s.path)-1].Index, 1+s.rand.IntN(len(entries)-1)
	items := slices.Replace(slices.Clone(manifest.Items(s.parent())), at, at+1, manifest.NewMapping(entries[:cut]...), manifest.NewMapping(entries[cut:]...))
	return manifest.With(s.root, s.path.Parent(), manifest.NewList(items...))
}

func (s spot) capitalise() *manifest.Node {
	if s.key() == "" || s.isLabel() {
		return nil
	}
	return s.replaceEntry(field(strings.ToUpper(s.key()[:1])+s.key()[1:], s.value))
}

func (s spot) quote() *manifest.Node {
	if manifest.TypeOf(s.value) != manifest.Int {
		return nil
	}
	return s.become(manifest.NewString(manifest.Text(s.value)))
}
