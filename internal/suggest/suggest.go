// Package suggest finds the name that a mistyped command, flag, rule or setting was meant to be.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// DidYouMean gives "; did you mean NAME?" for the nearest of the names, or nothing when none is near.
func DidYouMean(typed string, names []string) string {
	typed = strings.ToLower(typed)
	best, limit := "", max(2, len(typed)/3)
	for _, name := range names {
		lower := strings.ToLower(name)
		if distance := levenshtein.ComputeDistance(typed, lower); distance <= limit {
			best, limit = name, distance-1
		} else if best == "" && len(typed) > 3 && strings.HasPrefix(lower, typed) {
			best = name
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
