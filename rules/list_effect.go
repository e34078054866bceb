package rules

// effectRules find what the API server accepts although it does not do what was meant.
func effectRules() []Rule {
	return []Rule{
		templateResidueRule(),
		missingSelectorRule(),
		selectorMissesPodsRule(),
		ignoredLabelKeysRule(),
		deprecatedNodeLabelRule(),
		unknownNodeLabelRule(),
		swallowedFieldRule(),
	}
}
