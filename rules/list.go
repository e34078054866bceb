package rules

// All lists the rules.
func All() []Rule { return append(manifestRules(), chartRules()...) }

// manifestRules are those that Check reports.
func manifestRules() []Rule {
	return []Rule{
		// The shape of a document: what the schema and the repair search find.
		invalidYAMLRule(),
		limitExceededRule(),
		invalidObjectRule(),
		stringifiedRule(),
		misplacedKeyRule(),
		misspeltKeyRule(),
		unknownKeyRule(),
		wrongTypeRule(),
		missingFieldRule(),
		invalidValueRule(),
		duplicateKeyRule(),
		nullFieldRule(),
		legacyAnnotationRule(),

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

// chartRules are reported by the checks of values, HelmReleases and Applications, which also run their examples.
func chartRules() []Rule {
	return []Rule{
		invalidValuesRule(),
		unquotedTemplateRule(),
		renderFailureRule(),
		unreadValueRule(),
		overwrittenValueRule(),
		misdirectedValueRule(),
		unknownPresetRule(),
		keptDefaultRule(),
		retypedValueRule(),

		missingValuesRule(),
		uncheckedReleaseRule(),
		brokenKustomizationRule(),
		partialCheckRule(),
	}
}
