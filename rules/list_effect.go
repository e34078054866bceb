package rules

func effectRules() []Rule { return nil }
