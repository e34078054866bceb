package manifest

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Type is the JSON type that the cluster receives for a node.
type Type uint8

// The types. A number with no fraction, such as 1e3 or 10.0, is an Int.
const (
	Null Type = iota
	String
	Int
	Float
	Bool
	Mapping
	List
)

// IsScalar reports whether the type is a string, a number or a boolean.
func (t Type) IsScalar() bool { return t >= String && t <= Bool }

// IsNumber reports whether the type is Int or Float.
func (t Type) IsNumber() bool { return t == Int || t == Float }

// IsLike reports whether two types are the same, or both numbers.
func (t Type) IsLike(other Type) bool { return t == other || t.IsNumber() && other.IsNumber() }

// String names the type for a message, such as "a list".
func (t Type) String() string {
	return [...]string{"null", "a string", "a number", "a number", "a boolean", "a mapping", "a list"}[t]
}

const (
	quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle

	nullTag   = "!!null"
	boolTag   = "!!bool"
	intTag    = "!!int"
	floatTag  = "!!float"
	binaryTag = "!!binary"
)

// TypeOf types a node by YAML 1.1, as Helm and Kubernetes do: yes is a boolean and a date is a string.
// A nil node is Null.
func TypeOf(n *Node) Type {
	n = Resolve(n)
	switch {
	case n == nil:
		return Null
	case n.Kind == yaml.MappingNode:
		return Mapping
	case n.Kind == yaml.SequenceNode:
		return List
	case n.Style&yaml.TaggedStyle != 0:
		switch n.Tag {
		case nullTag, boolTag, intTag, floatTag:
			return plainType(n.Value)
		}
		return String
	case n.Style&(quotedStyles|blockStyles) != 0:
		return String
	}
	return plainType(n.Value)
}

func tagFits(n *Node) bool {
	switch t := TypeOf(n); n.Tag {
	case nullTag:
		return t == Null
	case boolTag:
		return t == Bool
	case intTag, floatTag:
		return t == Int || t == Float
	}
	return true
}

func plainType(text string) Type {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null
	case "n", "N", "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Bool
	}
	if isTrue(text) {
		return Bool
	}
	return readNumber(text).kind
}

func isTrue(text string) bool {
	switch text {
	case "y", "Y", "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return true
	}
	return false
}

// number is a plain scalar read as a number. Its kind is String when it is none.
type number struct {
	kind    Type
	integer int64
	float   float64
	// exact is set when the text was written as an integer.
	exact bool
}

func readNumber(text string) number {
	if c := text[0]; (c < '0' || c > '9') && c != '-' && c != '+' && c != '.' {
		return number{kind: String}
	}
	switch text {
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF", "-.inf", "-.Inf", "-.INF", ".nan", ".NaN", ".NAN":
		return number{kind: Float, float: math.NaN()}
	}
	if strings.Trim(text, "0123456789abcdefABCDEFxXoO_+-.") != "" {
		return number{kind: String}
	}
	if text[0] != '.' {
		text = strings.ReplaceAll(text, "_", "")
		if i, err := strconv.ParseInt(text, 0, 64); err == nil {
			return number{Int, i, float64(i), true}
		}
		if u, err := strconv.ParseUint(text, 0, 64); err == nil {
			return number{kind: Float, float: float64(u)}
		}
	}
	f, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return number{kind: String}
	case f == math.Trunc(f) && math.Abs(f) < math.MaxInt64:
		return number{kind: Int, integer: int64(f), float: f}
	}
	return number{kind: Float, float: f}
}

// Text gives a scalar as it was written, without quotes: "1.10" for 1.10. It is "" for null and collections.
func Text(n *Node) string {
	if n = Resolve(n); !TypeOf(n).IsScalar() {
		return ""
	}
	if n.Tag == binaryTag {
		if data, err := base64.StdEncoding.DecodeString(n.Value); err == nil {
			return string(data)
		}
	}
	return n.Value
}

// Integer gives the value of a node whose type is Int.
func Integer(n *Node) (int64, bool) {
	if TypeOf(n) != Int {
		return 0, false
	}
	return readNumber(Resolve(n).Value).integer, true
}

// KeyName gives the JSON key that a key node becomes: "true" for on, "8" for 010.
func KeyName(key *Node) string {
	if key.Kind == yaml.ScalarNode && key.Style == 0 && len(key.Value) > len("false") && key.Value[0] > '9' {
		return key.Value // Too long for a boolean, and no number: nearly every key.
	}
	switch key = Resolve(key); TypeOf(key) {
	case Bool:
		return strconv.FormatBool(isTrue(key.Value))
	case Int, Float:
		n := readNumber(key.Value)
		if n.exact {
			return strconv.FormatInt(n.integer, 10)
		}
		return strconv.FormatFloat(n.float, 'g', -1, 32)
	default:
		if key.Tag == binaryTag {
			return Text(key)
		}
		return key.Value
	}
}
