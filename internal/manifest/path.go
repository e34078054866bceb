package manifest

import (
	"slices"
	"strconv"
	"strings"
)

// Path leads from a node to one below it. Its methods never change the path they are called on.
type Path []Step

// Step is a key of a mapping, or an index of a list. Index is -1 for a key.
type Step struct {
	Key   string
	Index int
}

// IsIndex reports whether the step leads into a list.
func (s Step) IsIndex() bool { return s.Index >= 0 }

// Keys makes a path of mapping keys.
func Keys(names ...string) Path { return Path(nil).Key(names...) }

// Key gives the path extended by mapping keys.
func (p Path) Key(names ...string) Path {
	p = slices.Grow(slices.Clip(p), len(names))
	for _, name := range names {
		p = append(p, Step{name, -1})
	}
	return p
}

// Index gives the path extended by a list index.
func (p Path) Index(i int) Path { return append(slices.Clip(p), Step{Index: i}) }

// Join gives the path extended by another.
func (p Path) Join(rest Path) Path { return slices.Concat(p, rest) }

// Parent gives the path without its last step.
func (p Path) Parent() Path { return slices.Clip(p[:max(len(p)-1, 0)]) }

// LastKey gives the last mapping key on the path, or "".
func (p Path) LastKey() string {
	for _, step := range slices.Backward(p) {
		if !step.IsIndex() {
			return step.Key
		}
	}
	return ""
}

// HasPrefix reports whether the path is prefix, or leads through it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// String writes the path as in spec.tolerations[0].key or nodeSelector["kubernetes.io/os"].
func (p Path) String() string {
	var b strings.Builder
	for i, step := range p {
		switch {
		case step.IsIndex():
			b.WriteString("[" + strconv.Itoa(step.Index) + "]")
		case step.Key == "" || strings.ContainsFunc(step.Key, needsBrackets):
			b.WriteString("[" + strconv.Quote(step.Key) + "]")
		case i > 0:
			b.WriteString("." + step.Key)
		default:
			b.WriteString(step.Key)
		}
	}
	return b.String()
}

// MarshalText gives String, which is how reports have a path.
func (p Path) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// Strings gives the String of each path.
func Strings(paths []Path) []string {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = path.String()
	}
	return texts
}

func needsBrackets(r rune) bool { return strings.ContainsRune(`.[]" `, r) || !strconv.IsPrint(r) }
