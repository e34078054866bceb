package rules

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// IgnoreAnnotation lists the rule IDs to ignore in its object, separated by commas. "all" ignores every rule.
const IgnoreAnnotation = "helm-affinity/ignore"

// Policy is a user's choice of what to report. What is ignored is not fixed either.
type Policy struct {
	Ignore []Ignore
	// Severity replaces the severity of a rule's findings, by rule ID.
	Severity map[string]Severity
}

// Ignore silences the findings that match all of its non-empty fields.
type Ignore struct {
	// Rule is a rule ID.
	Rule string
	// Object is a pattern for "Kind", "Kind/name" or "Kind/namespace/name", in which * stands for any text of one part.
	Object string
	// Path is a finding's path, or a leading part of it.
	Path string
	// File is a pattern for a finding's file or template, or for a folder above it.
	File string
}

// Judge gives the finding with the severity that the policy sets, and false if it is ignored.
func (p Policy) Judge(f Finding) (Finding, bool) {
	if severity, ok := p.Severity[f.Rule]; ok {
		f.Severity = severity
	}
	return f, !slices.ContainsFunc(p.Ignore, func(i Ignore) bool { return i.matches(&f) })
}

func (i Ignore) matches(f *Finding) bool {
	return i != Ignore{} &&
		(i.Rule == "" || i.Rule == f.Rule) &&
		(i.Object == "" || matchesObject(i.Object, f.Object)) &&
		(i.Path == "" || leadsThrough(f.Path, i.Path)) &&
		(i.File == "" || matchesFile(i.File, f.File) || matchesFile(i.File, f.Template))
}

func matchesObject(pattern string, o Object) bool {
	return slices.ContainsFunc([]string{o.Kind, o.Kind + "/" + o.Name, o.Kind + "/" + o.Namespace + "/" + o.Name}, func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

func leadsThrough(full, prefix string) bool {
	rest, ok := strings.CutPrefix(full, prefix)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func matchesFile(pattern, file string) bool {
	pattern = path.Clean(filepath.ToSlash(pattern))
	for name := path.Clean(filepath.ToSlash(file)); name != path.Dir(name); name = path.Dir(name) {
		if matched, _ := path.Match(pattern, name); matched {
			return true
		}
	}
	return false
}

// listsRule reports whether the value of an IgnoreAnnotation names a rule.
func listsRule(annotation, id string) bool {
	for name := range strings.SplitSeq(annotation, ",") {
		if name = strings.TrimSpace(name); name == id || name == "all" {
			return true
		}
	}
	return false
}
