package report

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/explain"
	"github.com/helm-affinity/helm-affinity/internal/finding"
)

// Explanation writes the answers of the explain command, as JSON or else as text.
type Explanation struct {
	Format Format
	Color  bool
}

// Pods writes a table with a row for each workload.
func (e Explanation) Pods(release explain.Release) ([]byte, error) {
	p := &printer{out: new(bytes.Buffer), color: e.Color}
	if e.Format == JSON {
		err := encodeJSON(p.out, release)
		return p.out.Bytes(), err
	}
	if len(release.Workloads) == 0 {
		p.line(plain, "The release has no pods with these values.")
	} else {
		rows := [][]cell{{{dim, "WORKLOAD"}, {dim, "FIELD"}, {dim, "VALUES KEYS"}, {dim, "NOW"}}}
		for i, w := range release.Workloads {
			if i > 0 {
				rows = append(rows, nil)
			}
			rows = append(rows, linesOf(w)...)
		}
		p.table(rows)
	}
	if len(release.SwitchedOff) > 0 {
		rows := [][]cell{nil, {{dim, "SWITCHED OFF"}, {dim, "NOT RENDERED UNLESS"}}}
		for _, off := range release.SwitchedOff {
			rows = append(rows, []cell{{plain, off.Template}, {plain, off.Switch}})
		}
		p.table(rows)
	}
	return p.out.Bytes(), nil
}

// linesOf gives each key and each rule a line of its own, which keeps the table narrow.
func linesOf(w explain.Workload) (lines [][]cell) {
	for _, field := range explain.FieldNames() {
		keys, rules := w.Keys[field], w.Now[field]
		for i := range max(len(keys), len(rules), 1) {
			line := make([]cell, 4)
			if i == 0 {
				line[1], line[2] = cell{plain, strings.Replace(field, "topologySpreadConstraints", "spread", 1)}, cell{yellow, "(no key)"}
			}
			if i < len(keys) {
				line[2] = cell{cyan, keys[i]}
			}
			if i < len(rules) {
				line[3] = cell{plain, rules[i]}
			}
			lines = append(lines, line)
		}
	}
	lines[0][0] = cell{bold, w.Kind + " " + w.Name}
	notes := 1
	if w.HasSiblings {
		lines[notes][0], notes = cell{dim, "  " + w.Path}, notes+1
	}
	if w.Hook {
		lines[notes][0] = cell{dim, "  " + w.HookEvents + " hook"}
	}
	return lines
}

// Key writes who reads a key, and what it reaches.
func (e Explanation) Key(key explain.Key) ([]byte, error) {
	p := &printer{out: new(bytes.Buffer), color: e.Color}
	if e.Format == JSON {
		err := encodeJSON(p.out, key)
		return p.out.Bytes(), err
	}
	if len(key.Reads) > 0 {
		p.line(bold, "Read by")
	}
	for _, r := range key.Reads {
		p.read(r)
	}
	if len(key.Reaches) > 0 {
		p.line(bold, "Reaches")
		var rows [][]cell
		for _, f := range key.Reaches {
			rows = append(rows, []cell{{plain, "  " + f.Kind + " " + f.Name}, {plain, cmp.Or(f.Path, "(whether it is rendered)")}})
		}
		p.table(rows)
	}
	p.indented(plain, "", key.Remark)
	return p.out.Bytes(), nil
}

func (p *printer) read(r explain.Read) {
	place := r.File
	if r.Line > 0 {
		place = fmt.Sprintf("%s:%d", r.File, r.Line)
	}
	text := " " + finding.Enumerate(r.Uses, "and") + " " + cmp.Or(r.Key, "all values")
	if len(r.Through) > 0 {
		text += ", through " + r.Through[0]
	}
	p.painted("  ", p.paint(cyan, place), p.paint(plain, text))
	switch {
	case r.Lacks != "" && r.Lacks == r.Condition:
		p.line(yellow, "    only when "+r.Condition+", so not in this release")
	case r.Lacks != "":
		p.line(plain, "    only when "+r.Condition)
		p.line(yellow, "    not in this release, unless "+r.Lacks)
	case r.Condition != "":
		p.line(plain, "    only when "+r.Condition)
	}
}
