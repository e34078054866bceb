package schema

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Problem is a way in which a node can fail to fit its type.
type Problem uint8

// The problems.
const (
	WrongType Problem = iota
	UnknownKey
	MissingField
	NotInEnum
	RefusedNull
	// DuplicateKey is reported at the last copy, which is the one that the cluster gets.
	DuplicateKey
)

// Misfit is one place where a document does not fit its type.
type Misfit struct {
	Problem Problem
	// Path leads to the value at fault; for MissingField, to where the value should be.
	Path manifest.Path
	// Key is nil for a list item. For MissingField, Key and Value are those of the mapping.
	Key, Value *manifest.Node
	// Type is what Value should be. It is nil for UnknownKey.
	Type *Type
	// Block is the path of the scheduling block that holds the misfit, or nil.
	Block manifest.Path
	// Assumed and Guessed are set if the type, or one above it, is.
	Assumed, Guessed bool
}

// Site is a pod spec, or a scheduling block that is in no pod spec.
type Site struct {
	Path  manifest.Path
	Value *manifest.Node
	Role  Role
}

// Blocks gives the scheduling blocks of a pod spec that are not empty, or the site itself if it is a block.
func (s Site) Blocks() []Site {
	if s.Role != PodSpec {
		return []Site{s}
	}
	var blocks []Site
	for _, role := range []Role{Affinity, NodeSelector, Tolerations, Spread} {
		if value := manifest.Get(s.Value, role.Key()); !manifest.IsEmpty(value) {
			blocks = append(blocks, Site{s.Path.Key(role.Key()), value, role})
		}
	}
	return blocks
}

// Walk lists where a node does not fit a type. A null fits any type that does not reject it.
func Walk(n *manifest.Node, t *Type) []Misfit {
	return Survey(n, t).Misfits
}

// Surveyed is all that one walk finds.
type Surveyed struct {
	Misfits []Misfit
	Sites   []Site
	// BadQuantities lead to the strings that stand for a quantity and are none.
	BadQuantities []manifest.Path
}

// Survey is Walk, and finds what the rules need too.
func Survey(n *manifest.Node, t *Type) Surveyed {
	w := walker{path: make(manifest.Path, 0, 16), entries: make([]manifest.Entry, 0, 48)}
	w.walk(nil, n, t, surroundings{block: -1})
	return w.Surveyed
}

type walker struct {
	Surveyed
	// path and entries are stacks, so that a document that fits costs no further allocation.
	path    manifest.Path
	entries []manifest.Entry
}

// surroundings is what the types above a node say about it.
type surroundings struct {
	block                    int // length of the block's path, or -1
	inSite, assumed, guessed bool
}

func (w *walker) report(problem Problem, key, value *manifest.Node, t *Type, s surroundings) {
	m := Misfit{Problem: problem, Path: slices.Clone(w.path), Key: key, Value: value, Type: t, Assumed: s.assumed, Guessed: s.guessed}
	if s.block >= 0 {
		m.Block = m.Path[:s.block:s.block]
	}
	w.Misfits = append(w.Misfits, m)
}

func (w *walker) enter(t *Type, s surroundings) surroundings {
	s.assumed, s.guessed = s.assumed || t.Assumed, s.guessed || t.Guessed
	if t.Role.IsBlock() && s.block < 0 {
		s.block = len(w.path)
	}
	return s
}

func (w *walker) walk(key, n *manifest.Node, t *Type, outer surroundings) {
	if t == nil {
		return
	}
	s := w.enter(t, outer)
	if t.Role != NoRole && !s.inSite {
		s.inSite = true
		w.Sites = append(w.Sites, Site{slices.Clone(w.path), n, t.Role})
	}
	switch found := manifest.TypeOf(n); {
	case found == manifest.Null && t.RejectsNull:
		w.report(RefusedNull, key, n, t, surroundings{block: s.block, assumed: outer.assumed})
	case found == manifest.Null:
		// The server stores {} for a null item.
		if key == nil && len(w.path) > 0 {
			w.require(key, n, t, nil, s)
		}
	case !t.Kind.Takes(found):
		w.report(WrongType, key, n, t, s)
	case t.Kind == Object || t.Kind == Map:
		w.mapping(key, n, t, s)
	case t.Kind == List:
		for i, item := range manifest.Items(n) {
			w.path = append(w.path, manifest.Step{Index: i})
			w.walk(nil, item, t.Elem, s)
			w.path = w.path[:len(w.path)-1]
		}
	case found == manifest.String && len(t.Enum) > 0 && !slices.Contains(t.Enum, manifest.Text(n)):
		w.report(NotInEnum, key, n, t, s)
	case found == manifest.String && t.Kind == Quantity:
		if _, ok := QuantityOf(n); !ok {
			w.BadQuantities = append(w.BadQuantities, slices.Clone(w.path))
		}
	}
}

func (w *walker) mapping(key, n *manifest.Node, t *Type, s surroundings) {
	below := len(w.entries)
	w.entries = manifest.AppendEntries(w.entries, n)
	entries := w.entries[below:]
	repeated := repeatedKeys(n, len(entries))
	for _, e := range entries {
		w.path = append(w.path, manifest.Step{Key: e.Name, Index: -1})
		field, named := t.Fields[e.Name]
		if t.Kind == Map {
			field = t.Elem
		} else if field == nil && (named || !t.Open) {
			w.report(UnknownKey, e.Key, e.Value, nil, s)
		}
		if repeated[e.Name] && field != nil {
			w.report(DuplicateKey, e.Key, e.Value, field, w.enter(field, s))
		}
		// A null in a required field is reported once, as missing.
		if !slices.Contains(t.Required, e.Name) || manifest.TypeOf(e.Value) != manifest.Null {
			w.walk(e.Key, e.Value, field, s)
		}
		w.path = w.path[:len(w.path)-1]
	}
	w.require(key, n, t, entries, s)
	w.entries = w.entries[:below]
}

func (w *walker) require(key, n *manifest.Node, t *Type, entries []manifest.Entry, s surroundings) {
	for _, name := range t.Required {
		if at := manifest.Find(entries, name); at < 0 || manifest.TypeOf(entries[at].Value) == manifest.Null {
			w.path = append(w.path, manifest.Step{Key: name, Index: -1})
			w.report(MissingField, key, n, t, s)
			w.path = w.path[:len(w.path)-1]
		}
	}
}

// repeatedKeys gives the keys written more than once in a mapping that has so many distinct entries.
func repeatedKeys(n *manifest.Node, distinct int) map[string]bool {
	if content := manifest.Resolve(n).Content; len(content) == 2*distinct {
		return nil
	}
	repeated := map[string]bool{}
	for _, e := range manifest.WrittenEntries(n) {
		_, seen := repeated[e.Name]
		repeated[e.Name] = seen
	}
	return repeated
}

// Takes reports whether a value of a JSON type can be of this kind.
func (k Kind) Takes(found manifest.Type) bool {
	switch k {
	case Object, Map:
		return found == manifest.Mapping
	case List:
		return found == manifest.List
	case String:
		return found == manifest.String
	case Integer:
		return found == manifest.Int
	case Number:
		return found == manifest.Int || found == manifest.Float
	case Boolean:
		return found == manifest.Bool
	case IntOrString:
		return found == manifest.Int || found == manifest.String
	case Quantity:
		return found.IsScalar() && found != manifest.Bool
	default:
		return true
	}
}

// String names the kind for a message, such as "a list".
func (k Kind) String() string {
	return [...]string{
		"any value", "a mapping", "a mapping", "a list", "a string", "a whole number", "a number",
		"a boolean", "a whole number or a string", "a quantity",
	}[k]
}

// Child gives the type one step below t, or nil if it has none.
func (t *Type) Child(step manifest.Step) *Type {
	switch {
	case t == nil:
		return nil
	case t.Kind == Object:
		return t.Fields[step.Key]
	default:
		return t.Elem
	}
}

// At gives the type at a path below t, or nil if it has none.
func (t *Type) At(path manifest.Path) *Type {
	for _, step := range path {
		t = t.Child(step)
	}
	return t
}
