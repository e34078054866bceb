// Package rules checks Kubernetes manifests for faults in their scheduling fields and schema, and repairs them.
package rules

// Rule describes one kind of finding. Its ID never changes.
type Rule struct {
	ID string `json:"id"`
	// Severity is the usual one. A finding may have another, as Explanation says.
	Severity    Severity `json:"severity"`
	Summary     string   `json:"summary"`
	Explanation string   `json:"explanation"`
	// Faulty is an example that the rule reports, and Repaired the same example put right.
	// Text with no apiVersion is part of the pod spec of a Deployment whose pods are labelled "app: web";
	// for a rule that judges values, it is a values file.
	Faulty   string `json:"faulty"`
	Repaired string `json:"repaired"`

	// A rule has at most one hook. Those with none are reported by the repair driver, or by another package.
	checkObject  func(*object, *Rule)
	checkPod     func(*pod, *Rule)
	checkRelease func(*release, *Rule)
}
