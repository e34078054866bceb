package report

import (
	"bytes"
	"fmt"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// RuleList gives one line for each rule.
func RuleList(list []finding.Rule, color bool) []byte {
	p := &printer{out: new(bytes.Buffer), color: color}
	idWidth := 0
	for _, rule := range list {
		idWidth = max(idWidth, len(rule.ID))
	}
	for _, rule := range list {
		p.painted(p.paint(bold, fmt.Sprintf("%-*s", idWidth, rule.ID)), fmt.Sprintf("  %-7s  ", rule.Severity), p.paint(plain, rule.Summary))
	}
	return p.out.Bytes()
}

// RulePage explains one rule with its examples.
func RulePage(rule finding.Rule, color bool) []byte {
	p := &printer{out: new(bytes.Buffer), color: color}
	p.line(bold, fmt.Sprintf("%s (%s): %s", rule.ID, rule.Severity, rule.Summary))
	p.painted()
	p.indented(plain, "", rule.Explanation)
	p.example("Faulty:", rule.Faulty)
	p.example("Repaired:", rule.Repaired)
	return p.out.Bytes()
}

func (p *printer) example(heading, text string) {
	if text != "" {
		p.painted()
		p.line(bold, heading)
		p.indented(plain, "  ", text)
	}
}
