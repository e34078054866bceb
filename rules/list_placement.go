package rules

func placementRules() []Rule {
	return []Rule{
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
