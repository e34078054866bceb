package rules

func gitopsRules() []Rule { return nil }
