package flow_test

import (
	"math/rand/v2"
	"regexp"
	"testing"
)

// grammar gives the ways to write each part of a template: a statement, a mapping, a scalar and a test.
var grammar = map[string][]string{
	"<S>": {
		`{{ <V> }}`, `{{ <V> | quote }}`, `{{ if <T> }}<S>{{ else }}<S>{{ end }}`, `{{ with <M> }}<S>{{ end }}`, "<S>\n<S>", "<S>\n<S>\n<S>",
		`{{ $m = <M> }}`, `{{ $k = <K> }}`, `{{ $_ := set $d <K> <V> }}`, `{{ $_ := merge $d <M> }}`, `{{ $_ := unset $d <K> }}`,
		`{{ range list <M> <M> }}<S>{{ if <T> }}{{ break }}{{ end }}<S>{{ end }}`, `{{ range $.Values.l }}<S>{{ end }}`,
		`{{ range $name, $_ := <M> }}{{ $k = $name }}{{ end }}`, `{{ include "field" (dict "m" <M> "k" <K>) }}`, `{{ tpl $.Values.t <M> }}`,
	},
	"<M>": {
		`$m`, `$d`, `$.Values.a`, `$.Values.b`, `(default <M> <M>)`, `(ternary <M> <M> <T>)`, `(merge (dict) <M> <M>)`, `(deepCopy <M>)`,
		`(omit <M> <K>)`, `(pick <M> <K>)`, `(dict <K> <V>)`, `(include "yaml" <M> | fromYaml)`, `(last (append $.Values.l <M>))`, `(or <M> <M>)`,
	},
	"<V>": {`$m.x`, `$d.z`, `"x"`, `$k`, `(get <M> <K>)`, `(<M>).w`, `(dig <K> "" <M>)`, `(default <V> <V>)`, `(printf "%v-" <V>)`},
	"<K>": {`"x"`, `"z"`, `"w"`, `$k`, `$.Values.k`},
	"<T>": {`true`, `false`, `(not <V>)`, `(empty <M>)`, `(hasKey <M> <K>)`, `(eq $k "x")`, `(and <T> <T>)`, `(or <T> <T>)`, `$.Values.off`},
}

func TestRandomTemplatesIgnoreWhatIsUnread(t *testing.T) {
	const start = `{{ define "field" }}{{ get .m .k }}{{ end }}{{ define "yaml" }}{{ toYaml . }}{{ end }}{{ $m := .Values.c }}{{ $d := dict }}{{ $k := "x" }}`
	given := valuesOf(t, `{a: {x: a1, z: "", w: a3}, b: {x: b1, z: b2}, c: {x: c1, w: c3}, l: [{x: l1}, {z: l2}], k: z, "off": false, t: "{{ .w }}"}`)
	random, part, counts := rand.New(rand.NewPCG(1, 2)), regexp.MustCompile(`<[A-Z]>`), map[string]int{}
	var write func(text string, depth int) string
	write = func(text string, depth int) string {
		return part.ReplaceAllStringFunc(text, func(name string) string {
			ways := grammar[name]
			if depth > 3 {
				ways = ways[:2]
			}
			return write(ways[random.IntN(len(ways))], depth+1)
		})
	}
	for range *randomFlag {
		text := start + write("<S>\n<S>\n<S>\n", 0)
		sweep{t, text, load(t, text), counts}.confirm("random", given, given)
	}
	if t.Log(counts); counts["random: unread, and rendered with another value"] == 0 {
		t.Error("no template was rendered")
	}
}
