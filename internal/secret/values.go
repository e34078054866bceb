package secret

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Scalars calls visit for each scalar of a tree, and says whether it is secret by its name or as the data of a Secret.
// The path is valid only during the call.
func Scalars(root *manifest.Node, visit func(path manifest.Path, text string, isSecret bool)) {
	scalarVisitor(visit).walk(root, make(manifest.Path, 0, 16), open, false)
}

type scalarVisitor func(path manifest.Path, text string, isSecret bool)

// walk is told whether a scalar in this place is secret.
func (visit scalarVisitor) walk(n *manifest.Node, path manifest.Path, z zone, hidden bool) {
	if text := manifest.Text(n); text != "" {
		visit(path, text, hidden && !isHarmless(text) && manifest.TypeOf(n) != manifest.Bool)
	}
	items := manifest.Items(n)
	for i, item := range items {
		itemZone := z
		// The value of a flag, or of a variable whose item a surplus dash has split.
		if i > 0 && (isSecretFlag(items[i-1]) || len(manifest.Entries(items[i-1])) == 1 && z.variableOf(items[i-1]) != "" && manifest.Get(item, "name") == nil) {
			itemZone = closed
		}
		visit.walk(item, append(path, manifest.Step{Index: i}), itemZone, hidden || itemZone == closed)
	}
	variable, isSecretObject := z.variableOf(n), manifest.Text(manifest.Get(n, "kind")) == "Secret"
	for _, e := range manifest.Entries(n) {
		below := append(path, manifest.Step{Key: e.Name, Index: -1})
		if isSecretObject && e.Name == "data" || variable != "" && holdsValueOf(variable, e.Name) && e.Name != "valueFrom" && manifest.Text(e.Value) != variable {
			visit.walk(e.Value, below, closed, true)
		} else {
			visit.walk(e.Value, below, z.below(e.Name), z.hides(e.Name))
		}
	}
}

// variableOf gives the secret variable that a mapping names, or "".
func (z zone) variableOf(n *manifest.Node) string {
	for _, key := range [...]string{"name", "key"} {
		if text := manifest.Text(manifest.Get(n, key)); text != "" && z.namesVariable(key, text) {
			return text
		}
	}
	return ""
}

func isSecretFlag(n *manifest.Node) bool {
	text := manifest.Text(n)
	return strings.HasPrefix(text, "--") && !strings.ContainsAny(text, "= ") && IsName(text)
}

// Values are the secrets of some input, to be kept out of text about it. The zero value holds none.
type Values struct {
	secrets []string
	// public is the rest of the input.
	public []string
}

// Add takes in a tree. All of it is secret if it comes from a secret source.
func (v *Values) Add(root *manifest.Node, fromSecret bool) {
	Scalars(root, func(path manifest.Path, text string, isSecret bool) {
		v.public = append(v.public, path.LastKey())
		if isSecret || fromSecret && !isHarmless(text) {
			v.secrets = append(append(v.secrets, text), inline(text)...)
		} else if found := inline(text); len(found) > 0 {
			v.secrets = append(v.secrets, found...)
		} else {
			v.public = append(v.public, text)
		}
	})
}

// AddPublic takes in text that anyone may read, such as a template.
func (v *Values) AddPublic(text string) { v.public = append(v.public, text) }

// All gives what hides every secret. It is for a library's or a chart's own words, which may quote any.
func (v *Values) All() Filter { return newFilter(v.secrets) }

// Private gives what hides the secrets that are no word of the public input. An app may well be called what its
// password is, and hiding that label would spoil the advice and give the password away.
func (v *Values) Private() Filter {
	if len(v.secrets) == 0 {
		return nil
	}
	isPublic := map[string]bool{}
	for _, text := range v.public {
		isPublic[text] = true
		for word := range strings.FieldsFuncSeq(text, isNoPartOfName) {
			isPublic[word] = true
		}
	}
	return newFilter(slices.DeleteFunc(slices.Clone(v.secrets), func(text string) bool { return isPublic[text] }))
}

// Filter hides secrets in a text. The zero value hides only the passwords of URLs.
type Filter []string

func newFilter(secrets []string) Filter {
	// Shorter values occur in any message by chance. A message may cut a longer one, or quote it.
	const shortest, head = 4, 40
	var forms []string
	for _, text := range secrets {
		if len(text) < shortest {
			continue
		}
		quoted := strconv.Quote(text)
		forms = append(forms, text, quoted[1:len(quoted)-1], base64.StdEncoding.EncodeToString([]byte(text)))
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			forms = append(forms, line, line[:min(len(line), head)], line[min(len(line), head):min(len(line), 2*head)])
		}
	}
	slices.SortFunc(forms, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return len(form) < shortest })
}

// Hide gives a text with Hidden in place of each secret. One that is a plain word is hidden only where it stands alone.
func (f Filter) Hide(text string) string {
	for _, form := range f {
		if !strings.Contains(text, form) {
			continue
		}
		pieces := strings.Split(text, form)
		text = pieces[0]
		for _, rest := range pieces[1:] {
			if isWord(form) && (isWord(text[max(len(text)-1, 0):]) || isWord(rest[:min(len(rest), 1)])) {
				text += form + rest
			} else {
				text += Hidden + rest
			}
		}
	}
	return HideURLPasswords(text)
}

// WithoutWords gives the filter for a text that quotes keys and no value. There a plain word is not the secret,
// even if it is spelt the same.
func (f Filter) WithoutWords() Filter { return slices.DeleteFunc(slices.Clone(f), isWord) }

func isWord(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
}

// Finds reports whether a text holds a secret.
func (f Filter) Finds(text string) bool { return f.Hide(text) != text }

// Disguise gives another text of the same length and form: each letter and digit is another.
func Disguise(text string) string {
	return strings.Map(func(r rune) rune {
		for _, span := range [...][2]rune{{'a', 'z'}, {'A', 'Z'}, {'0', '9'}} {
			if span[0] <= r && r <= span[1] {
				return span[0] + (r-span[0]+1)%(span[1]-span[0]+1)
			}
		}
		if unicode.IsLetter(r) {
			return r ^ 1
		}
		return r
	}, text)
}

// KeepShared hides each word of a message that another message lacks. Two runs that differ only in their secrets
// show in this way what was made of a secret, however it was cut or encoded.
func KeepShared(message string, isShared func(word string) bool) string {
	var kept strings.Builder
	for line := range strings.Lines(message) {
		words := strings.Split(strings.TrimSuffix(line, "\n"), " ")
		for i, word := range words {
			if word != "" && !isShared(word) {
				words[i] = Hidden
			}
		}
		kept.WriteString(strings.Join(slices.CompactFunc(words, func(a, b string) bool { return a == Hidden && b == Hidden }), " ") + "\n")
	}
	return strings.TrimSuffix(kept.String(), "\n")
}
