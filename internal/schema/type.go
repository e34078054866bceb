// Package schema holds the schemas of built-in kinds and custom resources in one indexed form,
// and finds where a document does not fit them.
package schema

// Kind is the JSON type that a schema asks for.
type Kind uint8

// The kinds of value.
const (
	Any Kind = iota
	Object
	Map
	List
	String
	Integer
	Number
	Boolean
	IntOrString
	Quantity
)

// Role marks the types that take part in scheduling, under whatever key a kind keeps them.
type Role uint8

// The roles. Those from Affinity on are scheduling blocks: the units that are checked and repaired whole.
const (
	NoRole Role = iota
	PodSpec
	Affinity
	NodeAffinity
	PodAffinity
	PodAntiAffinity
	NodeSelector
	Tolerations
	Spread
)

// IsBlock reports whether the role is that of a scheduling block. Only the outermost one counts.
func (r Role) IsBlock() bool { return r >= Affinity }

// Type is one node of a schema. Types are shared and may form cycles: never change one.
type Type struct {
	Kind Kind
	Role Role
	// Fields are the named keys of an Object.
	Fields map[string]*Type
	// Required lists the fields without which the server refuses the object.
	Required []string
	// Elem is the type of a List's items or a Map's values.
	Elem *Type
	// Enum lists the legal values of a String, "" included where the server takes it as unset.
	Enum []string
	// Open lets an Object hold keys beside its Fields, unchecked.
	Open bool
	// RejectsNull is set on the fields of a CRD that are neither nullable nor defaulted:
	// server-side apply refuses a null there.
	RejectsNull bool
	// Assumed is set where the server does not hold the value to this type, but an operator will:
	// on a scheduling block recognised with no CRD, or inside a part that the CRD leaves unchecked.
	// It holds for all below.
	Assumed bool
	// Guessed is set where only the look of a value speaks for an Assumed type: no CRD, and no known operator.
	// It holds for all below.
	Guessed bool
}
