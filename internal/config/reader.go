package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/check/catalog"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// reader fills a Config from YAML nodes and collects every mistake, each with its line.
type reader struct {
	file, folder string
	config       Config
	mistakes     []error
}

// field is a key of a mapping and what reads its value.
type field struct {
	name string
	read func(name string, value *manifest.Node)
}

func (r *reader) settings() []field {
	return []field{
		{"kubeVersion", r.kubeVersion},
		{"helmVersion", r.parsed(r.config.HelmVersion.Set)},
		{"crds", r.each(r.crds)},
		{"strict", r.boolean(&r.config.Strict)},
		{"severities", r.severities},
		{"ignore", r.each(r.ignore)},
		{"placement", r.each(r.placement)},
		{"renderTimeout", r.parsed(r.config.RenderTimeout.Set)},
		{"renderMemory", r.parsed(r.config.RenderMemory.Set)},
	}
}

func (r *reader) kubeVersion(name string, value *manifest.Node) {
	// The text is taken as written, since YAML would read 1.30 as 1.3.
	if text, ok := r.text(name, value); ok {
		_, err := schema.ParseVersion(text)
		r.note(value, err)
		r.config.KubeVersion = text
	}
}

func (r *reader) crds(name string, value *manifest.Node) {
	if text, ok := r.text(name, value); ok {
		r.config.CRDs = append(r.config.CRDs, r.fromWorkingFolder(text))
	}
}

func (r *reader) fromWorkingFolder(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.folder, filepath.FromSlash(name))
}

func (r *reader) severities(name string, value *manifest.Node) {
	names := []string{string(finding.Error), string(finding.Warning), string(finding.Note)}
	r.config.Policy.Severity = map[string]finding.Severity{}
	for _, entry := range r.entries(value, name) {
		_, err := catalog.Named(entry.Name)
		r.note(entry.Key, err)
		severity := manifest.Text(entry.Value)
		if !slices.Contains(names, severity) {
			r.note(entry.Value, fmt.Errorf("a severity is error, warning or note, not %q%s", severity, suggest.DidYouMean(severity, names)))
		}
		r.config.Policy.Severity[entry.Name] = finding.Severity(severity)
	}
}

// ignore reads a rule's ID, or a mapping all of whose conditions a finding must meet.
func (r *reader) ignore(_ string, item *manifest.Node) {
	var ignore finding.Ignore
	var reason string
	earlier := len(r.mistakes)
	if manifest.TypeOf(item) == manifest.String {
		ignore.Rule = manifest.Text(item)
	} else {
		r.mapping(item, "an item of ignore", []field{
			{"rule", r.into(&ignore.Rule)}, {"object", r.into(&ignore.Object)},
			{"path", r.into(&ignore.Path)}, {"file", r.into(&ignore.File)}, {"reason", r.into(&reason)},
		})
	}
	if ignore == (finding.Ignore{}) && len(r.mistakes) == earlier {
		r.note(item, errors.New("this would ignore everything: give a rule, an object, a path or a file"))
	}
	if ignore.Rule != "" {
		_, err := catalog.Named(ignore.Rule)
		r.note(cmp.Or(manifest.Get(item, "rule"), item), err)
	}
	for _, pattern := range []string{ignore.Object, ignore.File} {
		r.note(item, finding.CheckPattern(pattern))
	}
	for _, ignore.File = range r.spellings(ignore.File) {
		r.config.Policy.Ignore = append(r.config.Policy.Ignore, ignore)
	}
}

// spellings gives a file pattern in each form that a finding may name its file in:
// as Helm names a template, from the working folder, and from the root.
func (r *reader) spellings(pattern string) []string {
	working, err := os.Getwd()
	if pattern == "" || err != nil {
		return []string{pattern}
	}
	absolute, _ := filepath.Abs(r.fromWorkingFolder(pattern))
	relative, _ := filepath.Rel(working, absolute)
	if base := filepath.Base(relative); relative != "" && (base == "." || base == "..") {
		// The pattern names the working folder or one above it.
		relative = "*"
	}
	return slices.Compact([]string{pattern, cmp.Or(relative, pattern), absolute})
}

func (r *reader) mapping(node *manifest.Node, what string, fields []field) {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.name
	}
	for _, entry := range r.entries(node, what) {
		i := slices.Index(names, entry.Name)
		switch {
		case i < 0:
			hint := cmp.Or(suggest.DidYouMean(entry.Name, names), "; the keys are "+strings.Join(names, ", "))
			r.note(entry.Key, fmt.Errorf("unknown key %q%s", entry.Name, hint))
		case manifest.TypeOf(entry.Value) != manifest.Null:
			fields[i].read(entry.Name, entry.Value)
		}
	}
}

func (r *reader) entries(node *manifest.Node, what string) []manifest.Entry {
	if kind := manifest.TypeOf(node); kind != manifest.Mapping && kind != manifest.Null {
		r.note(node, fmt.Errorf("%s must be a mapping, not %s", what, kind))
	}
	seen := map[string]bool{}
	for _, entry := range manifest.WrittenEntries(node) {
		if seen[entry.Name] {
			r.note(entry.Key, fmt.Errorf("%q is given twice", entry.Name))
		}
		seen[entry.Name] = true
	}
	return manifest.Entries(node)
}

// each reads the items of a list. A lone value counts as a list of one.
func (r *reader) each(read func(string, *manifest.Node)) func(string, *manifest.Node) {
	return func(name string, value *manifest.Node) {
		if manifest.TypeOf(value) != manifest.List {
			read(name, value)
		}
		for _, item := range manifest.Items(value) {
			read(name, item)
		}
	}
}

func (r *reader) text(name string, value *manifest.Node) (string, bool) {
	kind := manifest.TypeOf(value)
	if !kind.IsScalar() {
		r.note(value, fmt.Errorf("%s must be text, not %s", name, kind))
	}
	return manifest.Text(value), kind.IsScalar()
}

func (r *reader) into(target *string) func(string, *manifest.Node) {
	return func(name string, value *manifest.Node) { *target, _ = r.text(name, value) }
}

func (r *reader) parsed(set func(text string) error) func(string, *manifest.Node) {
	return func(name string, value *manifest.Node) {
		if text, ok := r.text(name, value); ok {
			if err := set(text); err != nil {
				r.note(value, fmt.Errorf("%s: %w", name, err))
			}
		}
	}
}

// boolean takes quoted words too, since a ConfigMap can hold nothing else.
func (r *reader) boolean(target *bool) func(string, *manifest.Node) {
	return func(name string, value *manifest.Node) {
		var ok bool
		if *target, ok = manifest.Value(manifest.NewPlain(manifest.Text(value))).(bool); !ok {
			r.note(value, fmt.Errorf("%s must be true or false", name))
		}
	}
}

func (r *reader) note(at *manifest.Node, mistake error) {
	if mistake != nil {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s:%d:%d: %w", r.file, at.Line, at.Column, mistake))
	}
}

func (r *reader) err() error { return errors.Join(r.mistakes...) }
