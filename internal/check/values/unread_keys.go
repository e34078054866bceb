package values

// This file reports the keys that are unread for how they are written: indented too little, with dots, or after a "---".
// Unlike in a manifest, the order of keys is evidence.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// orphans reports the keys that stand beside an empty key and evidently belong under it.
func orphans(p *pass) (issues []issue, keys []manifest.Path) {
	manifest.Walk(p.Stack.Tree, func(n *manifest.Node, parent manifest.Path) {
		if manifest.TypeOf(n) != manifest.Null || len(parent) == 0 || slices.ContainsFunc(parent, manifest.Step.IsIndex) {
			return
		}
		if children := orphansOf(p.Result, parent); len(children) > 0 {
			issues, keys = append(issues, orphaned(p, parent, children)), append(keys, children...)
		}
	})
	return issues, keys
}

// orphansOf gives the keys that directly follow an empty one, and that the chart reads only under it.
func orphansOf(v *rendered.Result, parent manifest.Path) []manifest.Path {
	part, _ := v.Stack.Origin(parent)
	role := schema.RoleOfKey(parent.LastKey())
	isScheduling := role != schema.NoRole
	var children []manifest.Path
	for _, entry := range part.FollowingEmpty() {
		at := parent.Parent().Key(entry.Name)
		if !belongsUnder(v, parent, role, entry) || v.Knows(at) {
			break
		}
		children, isScheduling = append(children, at), isScheduling || setting.RoleOf(entry.Name) != schema.NoRole
	}
	if !isScheduling {
		return nil
	}
	return children
}

func belongsUnder(v *rendered.Result, parent manifest.Path, role schema.Role, entry manifest.Entry) bool {
	switch role {
	case schema.NoRole:
		return v.Knows(parent.Key(entry.Name))
	case schema.NodeSelector:
		isLabel := manifest.TypeOf(entry.Value).IsScalar() && !strings.ContainsAny(manifest.Text(entry.Value), " /:") && entry.Value.Anchor == ""
		return isLabel && v.Knows(parent)
	case schema.Tolerations, schema.Spread:
		return schema.Block(role).Elem.Fields[entry.Name] != nil && v.Knows(parent)
	default:
		return false // These keys name a block of their own, which unread follows.
	}
}

func orphaned(p *pass, parent manifest.Path, children []manifest.Path) issue {
	var moves fix.Attempt
	var keys []string
	targets := []manifest.Path{parent}
	isComponent := schema.RoleOfKey(parent.LastKey()) == schema.NoRole
	if isComponent {
		targets = nil
	}
	for _, child := range children {
		to := parent.Key(child.LastKey())
		moves, keys = moves.Then(fix.Move(child, to)), append(keys, child.LastKey())
		if isComponent && setting.RoleOf(child.LastKey()) != schema.NoRole {
			targets = append(targets, to)
		}
	}
	i := newIssue(unreadValueRule(), finding.Warning, origin.PlaceOf(p.Stack, children[0]), fmt.Sprintf("%s is empty, and the chart never reads %s beside it", parent, finding.Enumerate(keys, "and")))
	i.Effect, i.Advice = scheduledWithout, fmt.Sprintf("Indent %s under %s.", finding.Enumerate(keys, "and"), parent.LastKey())
	i.alsoAbout = children
	if isComponent {
		i.Severity = finding.Error
		i.Effect = fmt.Sprintf("An empty key is null, which also removes the chart's defaults for %s.", parent)
	}
	reshaped := moves
	for _, target := range targets {
		reshaped = reshaped.Then(fix.Reshape(p.Renderer, target, fix.KeepForm, false))
	}
	i.claim = fix.NewClaim(func(after *fix.Trial) bool { return fix.DeliversAll(after.Result, targets) }, moves, reshaped)
	return i
}

// fallenOut reports the keys of a toleration or a spread constraint that stand beside their list, as an unindented effect does.
func fallenOut(p *pass) (issues []issue) {
	for _, s := range p.Settings {
		if s.Role != schema.Tolerations && s.Role != schema.Spread || len(manifest.Items(s.Shape)) == 0 || !p.Knows(s.Path) {
			continue
		}
		part, _ := p.Stack.Origin(s.Path)
		var keys []string
		safety := finding.Safe
		adjoining, isFaulty := part.Adjoining(), slices.ContainsFunc(p.Holding(s), p.HasErrorIn)
		for at, entry := range part.Following() {
			field := schema.Block(s.Role).Elem.Fields[entry.Name]
			if field == nil || entry.Value.Anchor != "" || len(schema.Walk(entry.Value, field)) > 0 || p.Knows(s.Path.Parent().Key(entry.Name)) {
				continue
			}
			// So common a word may be about anything, unless it adjoins the list and an item cannot do without it.
			if slices.Contains([]string{"key", "value", "operator"}, entry.Name) {
				adjoins := at == len(keys) && at < len(adjoining)
				if !adjoins && !isFaulty {
					continue
				} else if !adjoins || !isFaulty {
					safety = finding.Unsafe
				}
			}
			keys = append(keys, entry.Name)
		}
		if len(keys) == 0 {
			continue
		}
		names := finding.Enumerate(keys, "and")
		i := newIssue(unreadValueRule(), finding.Warning, origin.PlaceOf(p.Stack, s.Path.Parent().Key(keys[0])), fmt.Sprintf("the chart never reads %s beside %s", names, s.Path))
		i.Effect, i.Advice = scheduledWithout, fmt.Sprintf("Indent %s under an item of %s.", names, s.Path.LastKey())
		for _, key := range keys {
			i.alsoAbout = append(i.alsoAbout, s.Path.Parent().Key(key))
		}
		i.claim = fix.NewClaim(func(after *fix.Trial) bool { return fix.Delivers(after.Result, s.Path) }, fix.TakeIn(s.Path, keys, safety))
		issues = append(issues, i)
	}
	return issues
}

// dottedKeys reports the keys that lead into a block as --set would, such as nodeSelector.disk.
// A key that ends in the name of a block is a setting, and is followed like any other.
func dottedKeys(p *pass) []issue {
	var issues []issue
	manifest.Walk(p.Stack.Tree, func(_ *manifest.Node, path manifest.Path) {
		if len(path) == 0 || !fix.IsDotted(path[len(path)-1]) {
			return
		}
		block, inner := splitAtBlock(path)
		if _, inSetting := p.SettingAt(path); inSetting || block == nil || !p.Knows(block) {
			return
		}
		if printed, _ := p.Locate(path.LastKey()); printed {
			return
		}
		message := fmt.Sprintf("the chart never reads %s: a dot separates keys for --set, but not in YAML", fix.Spell(path))
		i := newIssue(unreadValueRule(), finding.Error, origin.PlaceOf(p.Stack, path), message)
		i.Effect, i.Advice = scheduledWithout, fmt.Sprintf("The chart reads %s.", block)
		if !strings.Contains(path.LastKey(), "[") {
			i.claim = fix.NewClaim(func(after *fix.Trial) bool { return fix.Delivers(after.Result, block) }, fix.Move(path, block.Join(inner)))
		}
		issues = append(issues, i)
	})
	return issues
}

// splitAtBlock reads the last key of a path as several. It gives the path to the block that one of them names,
// and the path on from there.
func splitAtBlock(path manifest.Path) (block, inner manifest.Path) {
	keys := strings.Split(path.LastKey(), ".")
	withoutIndex := func(key string) string { name, _, _ := strings.Cut(key, "["); return name }
	at := slices.IndexFunc(keys, func(key string) bool { return schema.RoleOfKey(withoutIndex(key)) != schema.NoRole })
	if at < 0 {
		return nil, nil
	}
	block, rest := path.Parent().Key(keys[:at]...).Key(withoutIndex(keys[at])), keys[at+1:]
	if setting.RoleOf(block.LastKey()) == schema.NodeSelector {
		// The dots that follow are the label's own.
		rest = []string{strings.ReplaceAll(strings.Join(rest, "."), `\.`, ".")}
	}
	return block, manifest.Keys(rest...)
}
