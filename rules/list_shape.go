package rules

func shapeRules() []Rule {
	return []Rule{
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
	}
}
