package check

import (
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// Rule is a rule about manifests. It has at most one hook; one with none is reported by the repair of its fault.
type Rule struct {
	finding.Rule
	checkObject  func(*object, *Rule)
	checkPod     func(*pod, *Rule)
	checkRelease func(*release, *Rule)
}

// Rules lists those that Run reports.
func Rules() []finding.Rule {
	var all []finding.Rule
	for _, rule := range manifestRules() {
		all = append(all, rule.Rule)
	}
	return all
}

func manifestRules() []Rule {
	return []Rule{
		// The shape of a document: what the schema and the repair search find.
		{Rule: invalidYAMLRule()},
		{Rule: limitExceededRule()},
		{Rule: invalidObjectRule()},
		{Rule: StringifiedRule()},
		{Rule: misplacedKeyRule()},
		{Rule: misspeltKeyRule()},
		{Rule: unknownKeyRule()},
		{Rule: WrongTypeRule()},
		{Rule: missingFieldRule()},
		{Rule: invalidValueRule()},
		{Rule: duplicateKeyRule()},
		{Rule: nullFieldRule()},
		{Rule: legacyAnnotationRule()},

		// The API server's checks beyond the schema.
		invalidWeightRule(),
		operatorValuesRule(),
		invalidLabelRule(),
		invalidTopologyKeyRule(),
		noNodeTermsRule(),
		invalidMatchFieldsRule(),
		invalidNamespaceRule(),
		invalidLabelKeysRule(),
		invalidTolerationRule(),
		invalidSpreadRule(),
		gatedNodeNameRule(),
		unservedAPIRule(),
		crdViolationRule(),
		unusableCRDRule(),

		// What the server accepts although it does not do what was meant.
		templateResidueRule(),
		missingSelectorRule(),
		selectorMissesPodsRule(),
		ignoredLabelKeysRule(),
		deprecatedNodeLabelRule(),
		unknownNodeLabelRule(),
		swallowedFieldRule(),

		// Pods that find no node.
		noNodeMatchesRule(),
		deadNodeTermRule(),
		unparsablePreferenceRule(),
		unmeetableAffinityRule(),
		affinityConflictRule(),
		tooFewDomainsRule(),
		rolloutDeadlockRule(),
		podsPendingRule(),
	}
}
