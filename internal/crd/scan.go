package crd

import (
	"bytes"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// mayDefine reports whether a document could be a CRD or a List of them, without parsing it.
func mayDefine(text []byte) bool {
	for rest := text; ; {
		before, after, found := bytes.Cut(rest, []byte(Kind))
		if !found {
			return false
		}
		if bytes.HasSuffix(bytes.TrimRight(before, "\"': \t\r\n"), []byte("kind")) {
			return true
		}
		rest = after
	}
}

// scanValues gives each name that follows the key somewhere in YAML or JSON text, at any depth.
// It may give too many, which only costs a parse.
func scanValues(text []byte, key string) map[string]bool {
	values := map[string]bool{}
	for {
		_, after, found := bytes.Cut(text, []byte(key))
		if !found {
			return values
		}
		text = after
		rest, isKey := bytes.CutPrefix(bytes.TrimLeft(after, "\"' "), []byte(":"))
		if !isKey {
			continue
		}
		name, rest := cutName(bytes.TrimLeft(rest, "\"' \t\r\n"))
		// A name with a colon after it is the next key: this one has a mapping for a value.
		if len(name) > 0 && !bytes.HasPrefix(rest, []byte(":")) {
			values[string(name)] = true
		}
	}
}

func cutName(text []byte) (name, rest []byte) {
	end := bytes.IndexAny(text, "\"' \t\r\n,:{}[]")
	if end < 0 {
		return text, nil
	}
	return text[:end], text[end:]
}

// Kind is that of a CRD.
const Kind = "CustomResourceDefinition"

// IsDefinition recognises a CRD without parsing it: CRDs are most of a chart's bytes.
func IsDefinition(d *manifest.Document) bool {
	kind, _ := d.WrittenKind()
	return kind == Kind
}
