package rules

func valuesRules() []Rule { return nil }
