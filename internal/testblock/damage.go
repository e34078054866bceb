package testblock

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Spot is a value in a scheduling block, or the block itself.
type Spot struct {
	Root, Value *manifest.Node
	Path        manifest.Path
	rand        *rand.Rand
}

// Damage is one fault of shape. Apply gives the damaged root, or nil where it does not apply.
type Damage struct {
	Name  string
	Apply func(Spot) *manifest.Node
}

// Damages lists the kinds of damage that a safe fix undoes.
func Damages() []Damage {
	return []Damage{
		{"YAML string", func(s Spot) *manifest.Node { return s.stringify(manifest.NewLiteral(manifest.Format(s.Value))) }},
		{"JSON string", func(s Spot) *manifest.Node { return s.stringify(manifest.NewString(string(manifest.JSON(s.Value)))) }},
		{"children as siblings", Spot.spill},
		{"one level up", Spot.dedent},
		{"inside a neighbour", Spot.indent},
		{"wrapped in itself", Spot.selfWrap},
		{"missing wrapper", Spot.dropWrapper},
		{"missing dash", Spot.dropDash},
		{"surplus dash", Spot.addDash},
		{"split item", Spot.split},
		{"letter case", Spot.capitalise},
		{"quoted number", Spot.quote},
	}
}

// Keys names the scheduling blocks.
func Keys() []string {
	return []string{"affinity", "nodeSelector", "tolerations", "topologySpreadConstraints"}
}

// Spots lists the values of the scheduling blocks, wherever earlier damage has left them. No block may be a key of root itself.
func Spots(root *manifest.Node, r *rand.Rand) []Spot { return spots(root, nil, false, r) }

func spots(root *manifest.Node, path manifest.Path, inBlock bool, r *rand.Rand) []Spot {
	_, value := manifest.At(root, path)
	inBlock = inBlock || slices.Contains(Keys(), path.LastKey())
	var found []Spot
	if inBlock {
		found = append(found, Spot{root, value, path, r})
	}
	for _, e := range manifest.Entries(value) {
		found = append(found, spots(root, path.Key(e.Name), inBlock, r)...)
	}
	for i := range manifest.Items(value) {
		found = append(found, spots(root, path.Index(i), inBlock, r)...)
	}
	return found
}

func (s Spot) key() string { return s.Path[len(s.Path)-1].Key }

func (s Spot) isLabel() bool {
	return strings.HasPrefix(s.key(), "example.com/") || strings.HasPrefix(s.key(), "w") && len(s.key()) > 1 && s.key()[1] <= '9'
}

func (s Spot) parent() *manifest.Node {
	_, parent := manifest.At(s.Root, s.Path.Parent())
	return parent
}

func (s Spot) become(value *manifest.Node) *manifest.Node {
	return manifest.With(s.Root, s.Path, value)
}

func (s Spot) stringify(text *manifest.Node) *manifest.Node {
	if s.key() == "" || len(s.Value.Content) == 0 {
		return nil
	}
	return s.become(text)
}

// replaceEntry puts entries in the place of the spot's own, unless that would repeat a key.
func (s Spot) replaceEntry(entries ...manifest.Entry) *manifest.Node {
	siblings := manifest.Entries(s.parent())
	at := manifest.Find(siblings, s.key())
	changed := manifest.NewMapping(slices.Replace(siblings, at, at+1, entries...)...)
	if 2*len(manifest.Entries(changed)) != len(changed.Content) {
		return nil
	}
	return manifest.With(s.Root, s.Path.Parent(), changed)
}

func (s Spot) spill() *manifest.Node {
	if s.key() == "" || len(manifest.Entries(s.Value)) == 0 {
		return nil
	}
	return s.replaceEntry(append([]manifest.Entry{field(s.key(), manifest.NewPlain(""))}, manifest.Entries(s.Value)...)...)
}

// moveTo moves a field, but no label: one label alone fits too many places. It leaves no mapping empty, which is spill's fault.
func (s Spot) moveTo(into manifest.Path) *manifest.Node {
	_, home := manifest.At(s.Root, into)
	if s.key() == "" || s.isLabel() || len(manifest.Entries(s.parent())) < 2 || manifest.TypeOf(home) != manifest.Mapping || manifest.Get(home, s.key()) != nil {
		return nil
	}
	if s.isValidIn(strings.ToLower(into.LastKey())) {
		return nil
	}
	return manifest.Without(manifest.With(s.Root, into.Key(s.key()), s.Value), s.Path)
}

// isValidIn reports whether the spot's key is valid under another. Moving it there makes another rule, not a fault.
func (s Spot) isValidIn(other string) bool {
	switch key := strings.ToLower(s.key()); other {
	case "labelselector", "namespaceselector":
		return strings.HasPrefix(key, "match")
	case "podaffinity", "podantiaffinity":
		return strings.Contains(key, "duringscheduling")
	case "nodeselector":
		return manifest.TypeOf(s.Value).IsScalar()
	default:
		return false
	}
}

func (s Spot) dedent() *manifest.Node {
	into := s.Path.Parent()
	for into[len(into)-1].IsIndex() {
		into = into.Parent()
	}
	return s.moveTo(into.Parent())
}

func (s Spot) indent() *manifest.Node {
	siblings := manifest.Entries(s.parent())
	if len(siblings) == 0 {
		return nil
	}
	neighbour := siblings[s.rand.IntN(len(siblings))]
	into := s.Path.Parent().Key(neighbour.Name)
	if items := manifest.Items(neighbour.Value); len(items) > 0 {
		into = into.Index(len(items) - 1)
	}
	if neighbour.Name == s.key() {
		return nil
	}
	return s.moveTo(into)
}

func (s Spot) selfWrap() *manifest.Node {
	if s.key() == "" || len(s.Value.Content) == 0 {
		return nil
	}
	return s.become(manifest.NewMapping(field(s.key(), s.Value)))
}

// dropWrapper drops the wrappers that carry no meaning. With no namespaceSelector around them,
// its keys are exactly a damaged labelSelector's.
func (s Spot) dropWrapper() *manifest.Node {
	switch s.key() {
	case "podAffinityTerm", "preference", "labelSelector", "affinity":
		if entries := manifest.Entries(s.Value); len(entries) > 0 {
			return s.replaceEntry(entries...)
		}
	case "nodeSelectorTerms":
		if len(manifest.Entries(s.parent())) == 1 {
			return manifest.With(s.Root, s.Path.Parent(), s.Value)
		}
	}
	return nil
}

func (s Spot) dropDash() *manifest.Node {
	if items := manifest.Items(s.Value); len(items) == 1 {
		return s.become(items[0])
	}
	return nil
}

func (s Spot) addDash() *manifest.Node {
	if s.key() == "" || len(manifest.Entries(s.Value)) == 0 {
		return nil
	}
	return s.become(manifest.NewList(s.Value))
}

func (s Spot) split() *manifest.Node {
	entries := manifest.Entries(s.Value)
	if s.key() != "" || len(entries) < 2 {
		return nil
	}
	at, cut := s.Path[len(s.Path)-1].Index, 1+s.rand.IntN(len(entries)-1)
	first, second := manifest.NewMapping(entries[:cut]...), manifest.NewMapping(entries[cut:]...)
	// Two valid tolerations are another block, and no damage.
	if strings.EqualFold(s.Path.LastKey(), "tolerations") && isToleration(first) && isToleration(second) {
		return nil
	}
	items := slices.Replace(slices.Clone(manifest.Items(s.parent())), at, at+1, first, second)
	return manifest.With(s.Root, s.Path.Parent(), manifest.NewList(items...))
}

// isToleration reports whether a part of one is valid alone, whatever else is wrong already.
func isToleration(part *manifest.Node) bool {
	text := strings.ToLower(string(manifest.JSON(part)))
	return strings.Contains(text, `"key"`) || strings.Contains(text, `"exists"`)
}

func (s Spot) capitalise() *manifest.Node {
	if s.key() == "" || s.isLabel() {
		return nil
	}
	return s.replaceEntry(field(strings.ToUpper(s.key()[:1])+s.key()[1:], s.Value))
}

func (s Spot) quote() *manifest.Node {
	if manifest.TypeOf(s.Value) != manifest.Int {
		return nil
	}
	return s.become(manifest.NewString(manifest.Text(s.Value)))
}
