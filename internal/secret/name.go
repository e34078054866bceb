// Package secret decides what must not be printed. A value is secret by where it comes from, such as a Secret, or by
// what it is called, such as DB_PASSWORD. A URL's password is secret anywhere.
package secret

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// Hidden is printed in place of a secret.
const Hidden = "(hidden)"

// IsName reports whether a key, a variable or a flag is named like a credential, and not like a reference to one.
func IsName(name string) bool {
	folded := suggest.Fold(name)
	return mentionsCredential(folded) && !isReference(folded) || strings.HasSuffix(name, "_KEY") || strings.HasSuffix(name, ".key")
}

func mentionsCredential(folded string) bool {
	words := [...]string{
		"passw", "passphrase", "secret", "token", "credential", "connectionstring", "stringdata", "authorization", "dockerconfigjson",
		"apikey", "accesskey", "privatekey", "licensekey", "encryptionkey", "masterkey", "signingkey", "authkey",
	}
	return slices.ContainsFunc(words[:], func(word string) bool { return strings.Contains(folded, word) }) ||
		strings.HasSuffix(folded, "pwd") || strings.HasSuffix(folded, "pass") && !strings.HasSuffix(folded, "bypass")
}

// isReference reports whether a name says where a credential is kept, as secretName and existingSecret do.
func isReference(folded string) bool {
	return strings.HasPrefix(folded, "existing") && strings.Contains(folded, "secret") ||
		endsIn(folded, "name", "names", "namespace", "ref", "refs", "path", "pullsecrets", "automountserviceaccounttoken")
}

// isComponent reports whether a key may be that of a program that handles credentials. It is one only if its value is
// a mapping: SECRET_WEBHOOK may as well hold the credential of a webhook.
func isComponent(key string) bool {
	return endsIn(suggest.Fold(key), "externalsecrets", "sealedsecrets", "serviceaccounttoken", "operator", "controller", "driver", "webhook", "job")
}

func endsIn(text string, endings ...string) bool {
	return slices.ContainsFunc(endings, func(end string) bool { return strings.HasSuffix(text, end) })
}

// zone says what the keys around a value make of it.
type zone uint8

const (
	open zone = iota
	// keyed is directly below auth or tls, where "key" is a credential.
	keyed
	// closed is below a key that is named like a credential, where every value is one.
	closed
	// structural is inside a Kubernetes structure that only refers to secrets, such as a volume.
	// The keys above it do not count. This keeps the tolerations of a component named secretStore in sight.
	structural
)

// below gives the zone of what is nested under a key.
func (z zone) below(key string, isMapping bool) zone {
	switch folded := suggest.Fold(key); {
	case schema.IsSchedulingKey(key), z == structural && key == "secret":
		return structural
	case strings.HasSuffix(folded, "volumes"), mentionsCredential(folded) && isReference(folded):
		return structural
	case IsName(key) && !(isMapping && isComponent(key)):
		return closed
	case z == closed, z == structural:
		return z
	case folded == "auth", folded == "tls", folded == "ssl":
		return keyed
	default:
		return open
	}
}

// hides reports whether the scalar under a key is secret.
func (z zone) hides(key string) bool {
	return IsName(key) || z == closed && !schema.IsSchedulingKey(key) || key == "auth" || key == "key" && z == keyed
}

// namesNext reports whether an item of a list, such as -password or DB_PASSWORD, makes the next one secret.
// A plural is one of several things, as in "resources: [secrets, pods]".
func (z zone) namesNext(item string) bool {
	isPlural := strings.HasSuffix(item, "s") && !strings.HasSuffix(item, "ss")
	return !strings.ContainsFunc(item, isNoPartOfName) && (strings.HasPrefix(item, "-") || z != structural && !isPlural) && IsName(item)
}

// namesVariable reports whether an entry such as "name: DB_PASSWORD" makes the value beside it secret.
func (z zone) namesVariable(key, text string) bool {
	return (strings.EqualFold(key, "name") || key == "key" && z != structural) && IsName(text)
}

// holdsValueOf reports whether a key holds the value of a variable. Beside a name in capitals, any key may.
func holdsValueOf(variable, key string) bool {
	return !strings.EqualFold(key, "name") && (variable == strings.ToUpper(variable) || suggest.IsNearMiss(strings.ToLower(key), "value"))
}

// isHarmless reports whether a scalar gives nothing away whatever its key: it is a switch, or a template's expression.
func isHarmless(text string) bool {
	text = strings.Trim(text, `"', `)
	isExpression := strings.HasPrefix(text, "{{") && strings.HasSuffix(text, "}}") && !strings.Contains(text, `default "`) &&
		(strings.Contains(text, " .") || strings.Contains(text, " $") || strings.Contains(text, ".Values"))
	return isExpression || slices.Contains([]string{"", "true", "false", "null", "{}", "[]"}, text)
}
