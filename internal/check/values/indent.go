package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// This file reports values that are indented too little or too much. Unlike in a manifest, the order of keys is evidence.

// orphans reports the keys that stand beside an empty key and evidently belong under it.
func (c *checker) orphans(v *verdict) (issues []issue, keys []manifest.Path) {
	manifest.Walk(v.stack.Tree, func(n *manifest.Node, parent manifest.Path) {
		if manifest.TypeOf(n) != manifest.Null || len(parent) == 0 || slices.ContainsFunc(parent, manifest.Step.IsIndex) {
			return
		}
		if children := c.orphansOf(v, parent); len(children) > 0 {
			issues, keys = append(issues, c.orphaned(v, parent, children)), append(keys, children...)
		}
	})
	return issues, keys
}

// orphansOf gives the keys that directly follow an empty one, and that the chart reads only under it.
func (c *checker) orphansOf(v *verdict, parent manifest.Path) []manifest.Path {
	part, _ := v.stack.Origin(parent)
	role := schema.RoleOfKey(parent.LastKey())
	isScheduling := role != schema.NoRole
	var children []manifest.Path
	for _, entry := range part.FollowingEmpty() {
		at := parent.Parent().Key(entry.Name)
		// Another value may name it, for the chart to evaluate.
		if c.chart.reads(at) || !c.belongsUnder(parent, role, entry) || holdsText(v.stack.Tree, "Values."+at.String()) {
			break
		}
		children, isScheduling = append(children, at), isScheduling || setting.RoleOf(entry.Name) != schema.NoRole
	}
	if !isScheduling {
		return nil
	}
	return children
}

func (c *checker) belongsUnder(parent manifest.Path, role schema.Role, entry manifest.Entry) bool {
	switch role {
	case schema.NoRole:
		return c.chart.reads(parent.Key(entry.Name))
	case schema.NodeSelector:
		isLabel := manifest.TypeOf(entry.Value).IsScalar() && !strings.ContainsAny(manifest.Text(entry.Value), " /:") && entry.Value.Anchor == ""
		return isLabel && c.chart.reads(parent) && !c.chart.mayReadKey(c.chart.scopeOf(parent), entry.Name)
	case schema.Tolerations, schema.Spread:
		return schema.Block(role).Elem.Fields[entry.Name] != nil && c.chart.reads(parent)
	default:
		return false // These keys name a block of their own, which unread follows.
	}
}

func (c *checker) orphaned(v *verdict, parent manifest.Path, children []manifest.Path) issue {
	var moves attempt
	var keys []string
	targets := []manifest.Path{parent}
	isComponent := schema.RoleOfKey(parent.LastKey()) == schema.NoRole
	if isComponent {
		targets = nil
	}
	for _, child := range children {
		to := parent.Key(child.LastKey())
		moves, keys = moves.then(move(child, to)), append(keys, child.LastKey())
		if isComponent && setting.RoleOf(child.LastKey()) != schema.NoRole {
			targets = append(targets, to)
		}
	}
	i := newIssue(unreadValueRule(), finding.Warning, placeOf(v.stack, children[0]), fmt.Sprintf("%s is empty, and the chart never reads %s beside it", parent, finding.Enumerate(keys, "and")))
	i.Effect, i.Advice = scheduledWithout, fmt.Sprintf("Indent %s under %s.", finding.Enumerate(keys, "and"), parent.LastKey())
	if isComponent {
		i.Severity = finding.Error
		i.Effect = fmt.Sprintf("An empty key is null, which also removes the chart's defaults for %s.", parent)
	}
	reshaped := moves
	for _, target := range targets {
		reshaped = reshaped.then(c.reshape(target, keepForm, false))
	}
	i.offer(c.prove(v, func(after *verdict) bool { return c.deliversAll(after, targets) }, moves, reshaped))
	return i
}

// isStray reports whether a setting is indented into another value, such as resources, which the chart prints with it inside.
func (c *checker) isStray(s setting.Setting, f fault) bool {
	if len(s.Path) < 2 || f.Path.LastKey() != s.Path.LastKey() || c.chart.reads(s.Path) {
		return false
	}
	around := f.Path.Parent().LastKey()
	return around != "" && around != "spec" && strings.HasSuffix(suggest.Fold(s.Path.Parent().LastKey()), suggest.Fold(around))
}

// moveOut moves a stray setting up to the nearest level at which the chart reads it.
func (c *checker) moveOut(v *verdict, s setting.Setting) *remedy {
	// Past a component are the keys of another workload.
	for level := s.Path.Parent(); len(level) > 0 && !c.isComponent(level); level = level.Parent() {
		if to := level.Parent().Key(s.Path.LastKey()); c.chart.reads(to) {
			return c.proveMove(v, s, to)
		}
	}
	return nil
}

func (c *checker) isComponent(path manifest.Path) bool {
	return slices.ContainsFunc([]string{"image", "replicas", "replicaCount", "resources"}, func(key string) bool { return c.chart.declares(path.Key(key)) })
}
