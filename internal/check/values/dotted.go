package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// dottedKeys reports the keys that lead into a block as --set would, such as nodeSelector.disk.
// A key that ends in the name of a block is a setting, and is followed like any other.
func (c *checker) dottedKeys(v *verdict) []issue {
	var issues []issue
	manifest.Walk(v.stack.Tree, func(_ *manifest.Node, path manifest.Path) {
		if len(path) == 0 || !isDotted(path[len(path)-1]) {
			return
		}
		block, inner := splitAtBlock(path)
		if _, inSetting := v.settingAt(path); inSetting || block == nil || !c.chart.reads(block) {
			return
		}
		if printed, _ := v.locate(path.LastKey()); printed {
			return
		}
		message := fmt.Sprintf("the chart never reads %s: a dot separates keys for --set, but not in YAML", spell(path))
		i := newIssue(unreadValueRule(), finding.Error, placeOf(v.stack, path), message)
		i.Effect, i.Advice = scheduledWithout, fmt.Sprintf("The chart reads %s.", block)
		if !strings.Contains(path.LastKey(), "[") {
			i.offer(c.prove(v, func(after *verdict) bool { return c.delivers(after, block) }, move(path, block.Join(inner))))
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
