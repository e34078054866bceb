package rules

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// Source is a named stream of YAML or JSON documents.
type Source struct {
	Name string
	Data []byte
}

// FixLevel says which fixes a check applies.
type FixLevel int

// Each level includes those before it.
const (
	FixNone FixLevel = iota
	FixSafe
	FixUnsafe
)

// Allows reports whether a fix of the given safety is applied at this level.
func (l FixLevel) Allows(safety Safety) bool {
	return finding.FixLevel(l).Allows(finding.Safety(safety))
}

// Options steer a check. The zero value checks against the newest Kubernetes and fixes nothing.
type Options struct {
	// KubeVersion is a version such as "1.34" or "v1.34.3". With none, the newest judges,
	// and what an older version accepts is only a warning.
	KubeVersion string
	// Namespace is the namespace of objects that name none.
	Namespace string
	// CRDs are the definitions known beside those in the sources.
	CRDs *CRDs
	// Cluster, when set, is where the workloads are placed.
	Cluster *Cluster
	// Schedule asks for Result.Workloads, and makes pods that Cluster cannot place an error.
	Schedule bool
	Fix      FixLevel
	// PostRender marks each repaired block with a comment, and lowers faults in test hooks to warnings.
	PostRender bool
	Policy     Policy
}
