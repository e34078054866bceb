package rules

// serverRules are the API server's checks beyond the schema.
func serverRules() []Rule {
	return []Rule{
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
	}
}
