package manifest

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
)

// keeper holds a rewritten text to the comments of the original.
type keeper struct {
	before, after *scan
	// moved gives, for each line of before with something that is still there, the lines of after that have it.
	moved map[int]lineRange
	// kept holds the keys of moved, in order.
	kept []int
}

type lineRange struct{ first, last int }

// follow notes where each leaf of the intended tree, which has the positions of before, stands in the written one.
func (k *keeper) follow(intended, written *Node) {
	if len(intended.Content) == 0 && intended.Line >= k.before.firstLine {
		k.note(intended.Line-k.before.firstLine+1, written.Line-k.before.firstLine+1)
	}
	for i := range min(len(intended.Content), len(written.Content)) {
		k.follow(intended.Content[i], written.Content[i])
	}
}

func (k *keeper) note(from, to int) {
	k.moved[from] = lineRange{cmp.Or(k.moved[from].first, to), to}
}

// compare gives the comments of before that after lacks, and those that it repeats.
func (k *keeper) compare(notes []Note) (lost, repeated []comment) {
	k.kept = slices.Sorted(maps.Keys(k.moved))
	distance := func(old, now comment) int {
		shift, to := now.line-old.line, lineRange{}
		if i, _ := slices.BinarySearch(k.kept, old.line+1); i > 0 {
			shift, to = shift+k.kept[i-1], k.moved[k.kept[i-1]]
		}
		return min(max(shift-to.first, to.first-shift), max(shift-to.last, to.last-shift))
	}
	var pairs [][2]comment
	written := byText(k.after.comments)
	for text, old := range byText(k.before.comments) {
		now := written[text]
		isNote := len(now) > len(old) && slices.ContainsFunc(notes, func(n Note) bool { return text == "# "+n.Text })
		// Of equal comments, the odd one out is the one that is furthest from its place. None can be taken out of a string.
		for len(old)+len(now) > 0 && !isNote {
			switch {
			case len(old) > len(now) && (len(now) == 0 || distance(old[1], now[0]) < distance(old[0], now[0])):
				lost, old = append(lost, old[0]), old[1:]
			case len(now) > len(old) && (len(old) == 0 || now[0].start >= 0 && (now[1].start < 0 || distance(old[0], now[1]) < distance(old[0], now[0]))):
				repeated, now = append(repeated, now[0]), now[1:]
			default:
				pairs, old, now = append(pairs, [2]comment{old[0], now[0]}), old[1:], now[1:]
			}
		}
	}
	for _, pair := range pairs {
		if k.before.standsAlone(pair[0]) {
			k.note(pair[0].line, pair[1].line)
		}
	}
	k.kept = slices.Sorted(maps.Keys(k.moved))
	order := map[comment]int{}
	for i, c := range k.before.comments {
		order[c] = i
	}
	slices.SortFunc(lost, func(a, b comment) int { return order[a] - order[b] })
	return lost, repeated
}

func byText(comments []comment) map[string][]comment {
	groups := map[string][]comment{}
	for _, c := range comments {
		groups[c.text] = append(groups[c.text], c)
	}
	return groups
}

func (s *scan) standsAlone(c comment) bool { return string(bytes.TrimSpace(s.line(c.line))) == c.text }

// mend gives the text of after with the lost comments written back, and the repeated ones taken out.
func (k *keeper) mend(lost, repeated []comment) []byte {
	after := k.after
	var edits []Edit
	taken := map[int]bool{}
	for _, c := range after.comments {
		taken[c.line] = true
	}
	for _, c := range repeated {
		if c.start >= 0 && after.standsAlone(c) {
			edits = append(edits, Edit{Start: after.start(c.line), End: after.start(c.line + 1)})
		} else if c.start >= 0 {
			edits = append(edits, Edit{Start: len(bytes.TrimRight(after.text[:c.start], " \t")), End: after.end(c.line)})
		}
	}
	added := map[int][]byte{}
	for i, c := range lost {
		own := k.moved[c.line].first
		shared := i+1 < len(lost) && lost[i+1].line == c.line
		if end := after.end(own); own > 0 && !taken[own] && !shared && after.scalarAround(end) < 0 {
			taken[own], added[end] = true, append([]byte(" "+c.text), added[end]...)
			continue
		}
		at, text := k.ownLine(c)
		added[at] = append(added[at], text...)
	}
	for at, text := range added {
		edits = append(edits, Edit{at, at, string(text)})
	}
	text, _ := applyEdits(after.text, edits) // On an error, the empty text fails Splice's comparison.
	return text
}

// ownLine places a comment on a line of its own: above what it stood above, or under the block that it ended.
func (k *keeper) ownLine(c comment) (at int, text string) {
	before, after := k.before, k.after
	eol, indent, line := lineEnd(after.text), indentOf(before.line(c.line)), 1
	switch next, _ := slices.BinarySearch(k.kept, c.line); {
	case next < len(k.kept) && (next == 0 || indent <= depthOf(before.line(k.kept[next]))):
		line = k.moved[k.kept[next]].first
		indent = indentOf(after.line(line))
	case next > 0:
		above := k.kept[next-1]
		line = k.moved[above].last + 1
		indent += depthOf(after.line(k.moved[above].first)) - depthOf(before.line(above))
		if len(bytes.TrimSpace(before.line(c.line-1))) == 0 {
			text = eol
		}
	}
	for end := after.scalarAround(after.start(line)); end >= 0; end = after.scalarAround(after.start(line)) {
		line = after.lineOf(end) + 1
	}
	if after.scalarAround(after.start(line-1)) >= 0 {
		indent, text = indentOf(after.line(line)), "" // Any deeper, it could be more of a block scalar.
	}
	text += strings.Repeat(" ", max(indent, 0)) + c.text
	if at = after.start(line); at == len(after.text) && !bytes.HasSuffix(after.text, []byte("\n")) {
		return at, eol + text
	}
	return at, text + eol
}

// depthOf gives the indentation of a line, dashes included.
func depthOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " -")) }
