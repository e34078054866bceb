package residue

import (
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/secret"
)

// IsUnknown reports whether a text is completed only in the cluster, by Flux's substitution or by SOPS.
func IsUnknown(text string) bool { return strings.Contains(text, "${") || secret.HasCiphertext(text) }

// IsPlaceholder reports whether any tool may still put something in place of a name or an amount:
// it is unknown, or looks like $X, {{ x }}, <x>, @X@, %X%, __X__ or ref+vault://x.
func IsPlaceholder(text string) bool {
	return IsUnknown(text) || strings.ContainsAny(text, "${<") || strings.HasPrefix(text, "ref+") ||
		strings.Count(text, "@") > 1 || strings.Count(text, "%") > 1 || strings.Count(text, "__") > 1
}
