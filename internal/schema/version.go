package schema

import (
	"fmt"
	"strconv"
	"strings"
)

// Version is a minor version of Kubernetes: 34 stands for 1.34.
type Version int

// The versions whose schemas are embedded.
const (
	Oldest Version = 28
	Newest Version = 37
)

// Versions lists the embedded versions, oldest first.
func Versions() []Version {
	versions := make([]Version, 0, Newest-Oldest+1)
	for v := Oldest; v <= Newest; v++ {
		versions = append(versions, v)
	}
	return versions
}

// ParseVersion reads a version such as "1.34", "1.34+" or "v1.34.3-gke.1". It need not be an embedded one.
func ParseVersion(text string) (Version, error) {
	minor, isOne := strings.CutPrefix(strings.TrimPrefix(text, "v"), "1.")
	if end := strings.IndexAny(minor, ".-+"); end >= 0 {
		minor = minor[:end]
	}
	number, err := strconv.ParseUint(minor, 10, 8)
	if !isOne || err != nil || number == 0 {
		return 0, fmt.Errorf("%q is not a Kubernetes version such as 1.34 or v1.34.3", text)
	}
	return Version(number), nil
}

// String gives the version as "1.34".
func (v Version) String() string { return "1." + strconv.Itoa(int(v)) }

// Embedded gives the nearest version whose schemas are embedded.
func (v Version) Embedded() Version { return min(max(v, Oldest), Newest) }

// Span is the versions from From up to, and not including, Until. Zero leaves an end open.
type Span struct{ From, Until Version }

// Contains reports whether v is in the span.
func (s Span) Contains(v Version) bool { return v >= s.From && (s.Until == 0 || v < s.Until) }
