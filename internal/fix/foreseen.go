package fix

import (
	"fmt"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// This file is the gate for an edit that was proved elsewhere, for another release or for a base alone.

// GateObject judges what an edit makes of a built object, given what a repair of that object itself would make of it.
func GateObject(before, expected, after *manifest.Node) Verdict {
	kept, now := scalars(expected), scalars(after)
	name := finding.ObjectOf(before).String()
	var unforeseen []manifest.Path
	for _, path := range differences(before, after) {
		if block, _ := blockOn(path); block != nil {
			path = block
		}
		_, old := manifest.At(before, path)
		_, wanted := manifest.At(expected, path)
		_, got := manifest.At(after, path)
		for text := range scalars(old) {
			if kept[text] && (!now[text] || scalars(wanted)[text] && !scalars(got)[text]) {
				return Refusal(fmt.Sprintf("%s would lose a part of its %s", name, path.LastKey()))
			}
		}
		if !manifest.Equal(wanted, got) {
			unforeseen = append(unforeseen, path)
		}
	}
	if len(unforeseen) == 0 {
		return Verdict{Safety: finding.Safe}
	}
	for _, path := range unforeseen {
		_, got := manifest.At(after, path)
		if role := schema.RoleOfKey(path.LastKey()); role != schema.NoRole && len(schema.Walk(got, schema.Block(role))) > 0 {
			return Refusal(fmt.Sprintf("%s would get a faulty %s", name, path.LastKey()))
		}
	}
	return Verdict{finding.Unsafe, fmt.Sprintf("it also changes %s of %s", unforeseen[0], name)}
}

// GateRender judges the render that an edit gives, beside the one that was foreseen.
func GateRender(expected, after *rendered.Result) Verdict {
	if verdict := Gate(expected, after); verdict.Safety == finding.Suggestion {
		return verdict
	}
	if expected.Failed() {
		return Refusal("its chart does not render, so nothing shows what the edit does there")
	}
	var changes []change
	for _, p := range changedPairs(expected.Output, after.Output) {
		for _, path := range p.differences() {
			changes = append(changes, change{p, path})
		}
	}
	if changes = withoutChance(expected, changes); len(changes) == 0 {
		return Verdict{Safety: finding.Safe}
	}
	for _, c := range changes {
		if block, _ := blockOn(c.path); block != nil && !manifest.IsEmpty(c.before.At(c.path)) {
			return Refusal("it would replace " + describe([]change{c}))
		}
	}
	return Verdict{finding.Unsafe, "it also changes " + describe(changes)}
}
