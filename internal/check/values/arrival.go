package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// followSettings reports the settings that do not arrive whole in the right pods. Those that visibly do cost no render.
// It also gives the documents that overwrite one.
func (c *checker) followSettings(v *verdict, settings []setting.Setting) (issues []issue, overwritten map[documentID]bool) {
	var doubtful []setting.Setting
	for _, s := range settings {
		switch {
		case s.IsEmpty() || c.isUnknown(s.Node) && s.Shape == nil || c.chart.isDefault(s.Path, s.Node):
		case c.Unknowns && setting.IsUnknown(s.Path.String()):
		case s.IsWord():
			issues = append(issues, c.checkPreset(v, s)...)
		case !c.isAboutPlacement(s):
		case c.visiblyArrives(v, s):
			issues = append(issues, c.misdirected(v, s, v.holding(s))...)
		default:
			doubtful = append(doubtful, s)
		}
	}
	overwritten = map[documentID]bool{}
	for _, t := range c.follow(v.stack.Values, doubtful) {
		t.lost = slices.DeleteFunc(t.lost, func(leaf manifest.Path) bool {
			_, n := manifest.At(t.Node, leaf)
			return c.chart.isDefault(t.Path.Join(leaf), n) || c.switchedOff(v, t.Path.Join(leaf), len(t.Path)) != nil
		})
		switch {
		case len(t.lost) == 0:
			issues = append(issues, c.misdirected(v, t.Setting, t.blocks)...)
		case t.overwritten != nil:
			overwritten[t.overwritten[0].id()] = true
			issues = append(issues, c.overwritten(v, &t))
		case len(t.arrived) > 0 && c.isFallback(v, t.Setting):
		case len(t.arrived) > 0:
			issues = append(issues, c.partlyRead(v, &t)...)
		default:
			issues = append(issues, c.unread(v, t.Setting)...)
		}
	}
	return issues, overwritten
}

// isAboutPlacement leaves out what only shares a name with scheduling, and a format that the chart declares for itself.
func (c *checker) isAboutPlacement(s setting.Setting) bool {
	switch {
	case s.Shape == nil:
		return strings.Contains(manifest.Text(s.Node), "{{") && strings.Contains(manifest.Text(s.Node), ":")
	case s.IsNative():
		return true
	default:
		return !c.chart.declares(s.Path) && (s.Role != schema.Affinity || len(setting.Find(s.Shape)) > 0)
	}
}

// visiblyArrives reports whether a setting's content is in the render, and cannot have come from a twin under another key.
func (c *checker) visiblyArrives(v *verdict, s setting.Setting) bool {
	blocks, twins := v.holding(s), 0
	for _, other := range v.settings {
		if other.Role == s.Role && other.Shape != nil && setting.Holds(other.Shape, s.Shape) {
			twins++
		}
	}
	if twins > 1 {
		return len(blocks) >= twins && c.chart.declares(s.Path)
	}
	return len(blocks) > 0
}

func (c *checker) overwritten(v *verdict, t *trail) issue {
	path := t.Path.Join(t.lostRoots()[0])
	if entries := manifest.Entries(t.Shape); len(path) == len(t.Path) && len(entries) == 1 && t.Role == schema.Affinity {
		path = path.Key(entries[0].Name)
	}
	i := newIssue(overwrittenValueRule(), finding.Error, placeInside(v.stack, t.Setting, path), fmt.Sprintf("the chart overwrites %s with a rule of its own", path))
	i.about(t.overwritten...)
	i.Effect = "The template prints the key twice, and Kubernetes keeps only the last, with no warning."
	i.Advice = c.presetAdvice(v, t.Setting)
	return i
}

// presetAdvice looks for a preset beside a setting that, once emptied, lets the setting through.
func (c *checker) presetAdvice(v *verdict, s setting.Setting) string {
	for _, preset := range slices.Concat(v.settings, c.chart.declared()) {
		if s.IsWord() || !preset.IsWord() || preset.IsEmpty() || !slices.Equal(preset.Path.Parent(), s.Path.Parent()) {
			continue
		}
		trails := c.follow(layer.Override(v.stack.Values, preset.Path, manifest.NewString("")), []setting.Setting{s})
		if len(trails) == 1 && len(trails[0].lost) == 0 {
			return fmt.Sprintf(`Set %s to "" to switch the chart's rule off.`, preset.Path)
		}
	}
	return ""
}

func (c *checker) partlyRead(v *verdict, t *trail) []issue {
	var issues []issue
	for _, root := range t.lostRoots() {
		path := t.Path.Join(root)
		i := newIssue(unreadValueRule(), finding.Error, placeInside(v.stack, t.Setting, path), fmt.Sprintf("the chart reads %s only in part: it drops %s", t.Path, spell(path)))
		if len(t.blocks) > 0 {
			i.about(documentsOf(t.blocks)...)
		}
		i.Effect, i.Advice = "The pods are scheduled as if that part were not there.", c.ownFormat(path)
		issues = append(issues, i)
	}
	return issues
}

// ownFormat names the keys that the chart declares at a path, or else beside it, within a setting.
func (c *checker) ownFormat(path manifest.Path) string {
	for ; len(path) > 0; path = path.Parent() {
		if !slices.ContainsFunc(path, func(step manifest.Step) bool { return setting.RoleOf(step.Key) != schema.NoRole }) {
			break
		}
		var keys []string
		for _, entry := range manifest.Entries(c.chart.defaultAt(path)) {
			keys = append(keys, entry.Name)
		}
		if len(keys) > 0 {
			return fmt.Sprintf("Under %s, the chart's own values have %s.", path, finding.Enumerate(keys, "and"))
		}
	}
	return ""
}

// misdirected reports a component's setting that reaches only the pods of another component, while its own are rendered.
func (c *checker) misdirected(v *verdict, s setting.Setting, blocks []block) []issue {
	component := s.Path.Parent()
	if len(blocks) == 0 || len(component) == 0 || slices.ContainsFunc(blocks, func(b block) bool { return belongsTo(b.document, component.LastKey()) }) {
		return nil
	}
	workloads := v.workloads()
	own := slices.IndexFunc(workloads, func(d *document) bool { return isNamedFor(d, component.LastKey()) })
	if own < 0 {
		return nil
	}
	isAnothers := func(b block) bool {
		return slices.ContainsFunc(c.chart.declared(), func(other setting.Setting) bool {
			sibling := other.Path.Parent()
			return other.Role == s.Role && len(sibling) == len(component) && sibling.HasPrefix(component.Parent()) && isNamedFor(b.document, sibling.LastKey())
		})
	}
	if slices.ContainsFunc(blocks, func(b block) bool { return !isAnothers(b) }) {
		return nil
	}
	got, wanted := blocks[0].document, workloads[own].object()
	i := newIssue(misdirectedValueRule(), finding.Warning, placeOf(v.stack, s.Path), fmt.Sprintf("the chart gives %s to %s, and not to %s", s.Path, got.object(), wanted))
	i.about(documentsOf(blocks)...)
	i.Advice = "The template reads another component's key."
	return []issue{i}
}

// belongsTo is the loose test: anything in a workload's name or file hints at the component.
func belongsTo(d *document, component string) bool {
	return strings.Contains(suggest.Fold(d.object().Name+"/"+d.Template), suggest.Fold(component))
}

// isNamedFor is the strict test: a workload's name ends in the component's.
func isNamedFor(d *document, component string) bool {
	return component != "" && strings.HasSuffix(suggest.Fold(d.object().Name), suggest.Fold(component))
}
