package chartcheck

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/rules"
)

// The rules that this package reports. Package rules declares and explains them.
const (
	ruleInvalidValues    = "invalid-values"
	ruleUnquotedTemplate = "unquoted-template"
	ruleRenderFailure    = "render-failure"
	ruleUnreadValue      = "unread-value"
	ruleOverwrittenValue = "overwritten-value"
	ruleMisdirectedValue = "misdirected-value"
	ruleUnknownPreset    = "unknown-preset"
	ruleKeptDefault      = "kept-default"
	ruleRetypedValue     = "retyped-value"
)

// The rules about manifests that tracing treats apart.
const (
	ruleDuplicateKey    = "duplicate-key"
	ruleMisplacedKey    = "misplaced-key"
	ruleStringified     = "stringified"
	ruleTemplateResidue = "template-residue"
	ruleMissingField    = "missing-field"
	ruleWrongType       = "wrong-type"
)

// isStructural reports whether a rule is about the shape of a manifest, rather than about what it says.
func isStructural(rule string) bool {
	return slices.Contains([]string{ruleMisplacedKey, ruleDuplicateKey, ruleMissingField, ruleWrongType, ruleStringified, "unknown-key", "misspelt-key"}, rule)
}

// isAboutRoom reports whether a rule says that a cluster has no place for some pods.
func isAboutRoom(rule string) bool {
	return slices.Contains([]string{"pods-pending", "no-node-matches", "too-few-domains"}, rule)
}

func newIssue(rule string, severity rules.Severity, place layer.Place, message string) issue {
	i := issue{Finding: rules.Finding{Rule: rule, Severity: severity, Message: message}}
	i.moveTo(place)
	return i
}

// moveTo points the finding at a value.
func (i *issue) moveTo(place layer.Place) {
	i.File, i.Line, i.Column, i.Path, i.Excerpt = place.File, place.Line, place.Column, place.Path.String(), nil
	if place.Text != "" {
		i.Excerpt = []rules.SourceLine{{Line: place.Line, Text: place.Text}}
	}
}

// conceal drops all that could quote a value.
func (i *issue) conceal() {
	i.Message = i.Path + " is at fault; its value is secret and is not shown"
	i.Effect, i.Advice, i.Fix, i.remedy, i.Excerpt = "", "`helm affinity rules "+i.Rule+"` explains the fault.", nil, nil, nil
}

// about names the object that a finding concerns.
func (i *issue) about(d *document) {
	i.Object, i.Template = d.object(), shortName(d.Template)
}

// placeOf says where the user gave the value at a path.
func placeOf(stack *layer.Stack, path manifest.Path) layer.Place {
	part, ok := stack.Origin(path)
	if !ok {
		return layer.Place{Path: path}
	}
	return part.Place()
}

func redact(f *rules.Finding, redactor *strings.Replacer) {
	for _, text := range []*string{&f.Message, &f.Effect, &f.Advice} {
		*text = redactor.Replace(*text)
	}
	shows := func(text string) bool { return redactor.Replace(text) != text }
	if slices.ContainsFunc(f.Excerpt, func(line rules.SourceLine) bool { return shows(line.Text) }) {
		f.Excerpt = nil
	}
	if f.Fix == nil {
		return
	}
	fix := *f.Fix
	fix.Description = redactor.Replace(fix.Description)
	if slices.ContainsFunc(fix.Candidates, shows) || slices.ContainsFunc(fix.Edits, func(e rules.Edit) bool { return shows(e.Text) }) {
		fix.Candidates, fix.Edits = nil, nil
	}
	f.Fix = &fix
}

// asSuggestion gives a fix that is shown and never made.
func asSuggestion(fix *rules.Fix) *rules.Fix {
	if fix == nil {
		return nil
	}
	return &rules.Fix{Safety: rules.Suggestion, Description: fix.Description, Candidates: fix.Candidates}
}

// sentences joins those that are not empty.
func sentences(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), " ")
}

// enumerate writes "a, b or c", naming at most a few.
func enumerate(names []string, conjunction string) string {
	const most = 6
	if len(names) > most {
		names = append(slices.Clip(names[:most-1]), "others")
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " " + conjunction + " " + names[len(names)-1]
}

// spell writes a path for a message. A key with dots in it is quoted, which is how a values file could have it.
func spell(path manifest.Path) string {
	return strings.TrimPrefix(strings.NewReplacer(`["`, `."`, `"]`, `"`).Replace(path.String()), ".")
}

func names(paths []manifest.Path) []string {
	texts := make([]string, len(paths))
	for i, path := range paths {
		texts[i] = path.String()
	}
	return texts
}
