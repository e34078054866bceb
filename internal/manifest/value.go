package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
)

// Value gives a node as Kubernetes' unstructured data, for libraries that take it:
// map[string]any, []any, string, int64, float64, bool or nil.
func Value(n *Node) any {
	switch n = Resolve(n); TypeOf(n) {
	case Mapping:
		mapping := make(map[string]any, len(n.Content)/2)
		for _, e := range Entries(n) {
			mapping[e.Name] = Value(e.Value)
		}
		return mapping
	case List:
		list := make([]any, len(n.Content))
		for i, item := range n.Content {
			list[i] = Value(item)
		}
		return list
	case String:
		return Text(n)
	case Int:
		return readNumber(n.Value).integer
	case Float:
		return readNumber(n.Value).float
	case Bool:
		return isTrue(n.Value)
	default:
		return nil
	}
}

// Texts gives a mapping of scalars, such as labels.
func Texts(n *Node) map[string]string {
	entries := Entries(n)
	texts := make(map[string]string, len(entries))
	for _, e := range entries {
		texts[e.Name] = Text(e.Value)
	}
	return texts
}

// JSON gives a node as the cluster receives it, with keys in the order they were written.
func JSON(n *Node) []byte { return appendJSON(nil, n) }

func appendJSON(out []byte, n *Node) []byte {
	switch n = Resolve(n); TypeOf(n) {
	case Mapping:
		out = append(out, '{')
		for _, e := range Entries(n) {
			out = append(appendJSON(append(appendJSONString(out, e.Name), ':'), e.Value), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case List:
		out = append(out, '[')
		for _, item := range n.Content {
			out = append(appendJSON(out, item), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case String:
		return appendJSONString(out, Text(n))
	case Int:
		return strconv.AppendInt(out, readNumber(n.Value).integer, 10)
	case Float:
		return strconv.AppendFloat(out, readNumber(n.Value).float, 'g', -1, 64)
	case Bool:
		return strconv.AppendBool(out, isTrue(n.Value))
	default:
		return append(out, "null"...)
	}
}

func appendJSONString(out []byte, text string) []byte {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			escaped, _ := json.Marshal(text) //nolint:errchkjson // A string always encodes.
			return append(out, escaped...)
		}
	}
	return append(append(append(out, '"'), text...), '"')
}

// Equal reports whether the cluster receives the same data for both nodes.
func Equal(a, b *Node) bool {
	a, b = Resolve(a), Resolve(b)
	switch t := TypeOf(a); {
	case a == b:
		return true
	case t != TypeOf(b):
		return false
	case t == List:
		return slices.EqualFunc(a.Content, b.Content, Equal)
	case t == Mapping:
		return equalEntries(Entries(a), Entries(b))
	default:
		return Value(a) == Value(b)
	}
}

func equalEntries(a, b []Entry) bool {
	if len(a) != len(b) {
		return false
	}
	for len(a) > 0 && a[0].Name == b[0].Name {
		if !Equal(a[0].Value, b[0].Value) {
			return false
		}
		a, b = a[1:], b[1:]
	}
	values := make(map[string]*Node, len(b))
	for _, e := range b {
		values[e.Name] = e.Value
	}
	return !slices.ContainsFunc(a, func(e Entry) bool { return values[e.Name] == nil || !Equal(e.Value, values[e.Name]) })
}
