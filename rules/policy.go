package rules

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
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
	return f, !slices.ContainsFunc(p.Ignore, func(i Ignore) bool {
		return finding.Ignore(i).Matches(f.Rule, finding.Object(f.Object), f.Path, f.File, f.Template)
	})
}
