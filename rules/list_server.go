package rules

func serverRules() []Rule { return nil }
