package layer

import (
	"fmt"
	"strings"

	"helm.sh/helm/v3/pkg/strvals"

	"github.com/helm-affinity/helm-affinity/internal/helm"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func (l *layer) readAssignment() error {
	l.text = string(l.Text)
	if l.Text == nil {
		_, scalar := manifest.At(l.outer.root, l.Path)
		l.text = manifest.Text(scalar)
	}
	own := helm.Values{}
	if err := l.assign(own); err != nil {
		return err
	}
	l.root = Tree(own)
	return nil
}

// assign makes the assignment in values, which it changes.
func (l *layer) assign(values helm.Values) error {
	parse, text := strvals.ParseInto, l.text
	switch l.Form {
	case SetString:
		parse = strvals.ParseIntoString
	case SetJSON:
		parse = strvals.ParseJSON
	case SetLiteral:
		parse = strvals.ParseLiteralInto
		if l.Key != "" {
			// Flux's way, which keeps the escapes in the key.
			parse, text = strvals.ParseIntoString, strings.NewReplacer(`\`, `\\`, `,`, `\,`, `[`, `\[`, `]`, `\]`, `{`, `\{`, `}`, `\}`).Replace(text)
		}
	case TargetPath:
		if isQuoted(text, `"`) || isQuoted(text, `'`) {
			parse, text = strvals.ParseIntoString, strings.Trim(text, `"'`)
		}
	default:
	}
	if l.Key != "" {
		text = l.Key + "=" + text
	}
	err := parse(text, values)
	switch {
	case err == nil:
		return nil
	case l.Secret || MentionsSecret(text):
		// The parser quotes what follows a stray comma.
		return fmt.Errorf("%s: not an assignment that Helm can parse; write a comma in a value as \\,", l.place(nil))
	default:
		return fmt.Errorf("%s: %w", l.place(nil), err)
	}
}

func isQuoted(text, quote string) bool {
	return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote)
}

// assigns reports whether the assignment gave the value at a path, rather than only leading through or past it.
func (l *layer) assigns(path manifest.Path, merged *manifest.Node) bool {
	_, own := manifest.At(l.root, path)
	return own != nil && manifest.Equal(own, merged)
}
