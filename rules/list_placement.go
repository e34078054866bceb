package rules

func placementRules() []Rule { return nil }
