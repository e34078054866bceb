package layer

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Hidden stands in for a secret.
const Hidden = "(hidden)"

// MentionsSecret reports whether a key, or a line with its key, may hold a credential.
func MentionsSecret(text string) bool {
	if _, address, found := strings.Cut(text, "://"); found {
		if user, _, found := strings.Cut(address, "@"); found && strings.Contains(user, ":") && !strings.ContainsAny(user, "/ \n") {
			return true
		}
	}
	text = strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(text))
	return slices.ContainsFunc(
		[]string{"passw", "passphrase", "secret", "token", "credential", "apikey", "accesskey", "privatekey", "licensekey", "encryptionkey", "connectionstring"},
		func(word string) bool { return strings.Contains(text, word) })
}

// MayShowSecret reports whether a line may hold a credential, by its own words or by those of the line that names it:
// the key that it stands under, or the name of an environment variable.
func MayShowSecret(file *manifest.File, line int) bool {
	text := file.Line(line)
	content := strings.TrimLeft(text, " ")
	if MentionsSecret(text) {
		return true
	}
	for above := line - 1; above > 0 && content != ""; above-- {
		other := file.Line(above)
		if words := strings.TrimLeft(other, " "); words != "" && (len(other)-len(words) < len(text)-len(content) || strings.HasPrefix(content, "value:")) {
			return MentionsSecret(other)
		}
	}
	return false
}

// Redactor hides, in any text, the values of secret sources and those under keys that name a credential.
func (s *Stack) Redactor() *strings.Replacer {
	// Shorter values occur in any message by chance.
	const shortest = 4
	var secrets []string
	var collect func(n *manifest.Node, secret bool)
	collect = func(n *manifest.Node, secret bool) {
		for _, entry := range manifest.Entries(n) {
			collect(entry.Value, secret || MentionsSecret(entry.Name) && !strings.HasPrefix(entry.Name, "existing"))
		}
		for _, item := range manifest.Items(n) {
			collect(item, secret)
		}
		if text := manifest.Text(n); secret && len(text) >= shortest && manifest.TypeOf(n) != manifest.Bool {
			secrets = append(secrets, text, base64.StdEncoding.EncodeToString([]byte(text)))
			for line := range strings.Lines(text) {
				if line = strings.TrimSpace(line); len(line) >= shortest {
					secrets = append(secrets, line)
				}
			}
		}
	}
	for _, l := range s.layers {
		collect(l.root, l.Secret)
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	pairs := make([]string, 0, 2*len(secrets))
	for _, secret := range secrets {
		pairs = append(pairs, secret, Hidden)
	}
	return strings.NewReplacer(pairs...)
}

// HasSecrets reports whether any source is secret.
func (s *Stack) HasSecrets() bool {
	return slices.ContainsFunc(s.layers, func(l *layer) bool { return l.Secret })
}
