// Package effect holds the rules for what the API server accepts although it does not do what was meant.
package effect

import (
	"github.com/helm-affinity/helm-affinity/internal/check/pass"
)

// Rules lists them in the order in which they run.
func Rules() []pass.Rule {
	return []pass.Rule{
		templateResidueRule(),
		missingSelectorRule(),
		selectorMissesPodsRule(),
		ignoredLabelKeysRule(),
		deprecatedNodeLabelRule(),
		unknownNodeLabelRule(),
		swallowedFieldRule(),
	}
}
