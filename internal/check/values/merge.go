package values

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/repair"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// This file reports what goes wrong before any template runs, as Helm reads and merges the values.

// keptDefaults reports the hard rules that survive the merge although the user evidently meant to replace them.
func (c *checker) keptDefaults(v *verdict) []issue {
	var issues []issue
	for _, s := range v.settings {
		kinds := []schema.Role{s.Role}
		if s.Role == schema.Affinity {
			kinds = []schema.Role{schema.NodeAffinity, schema.PodAffinity, schema.PodAntiAffinity}
		}
		for _, kind := range kinds {
			if i, kept := c.keptDefault(v, s, kind); kept && !c.probing {
				issues = append(issues, i)
			}
		}
	}
	return issues
}

func (c *checker) keptDefault(v *verdict, s setting.Setting, kind schema.Role) (issue, bool) {
	parts := v.stack.Parts(s.Path)
	if len(parts) == 0 || manifest.TypeOf(s.Node) != manifest.Mapping || kind > schema.NodeSelector {
		return issue{}, false
	}
	top, inner := parts[0], manifest.Path(nil)
	if kind != s.Role {
		inner = manifest.Keys(kind.Key())
	}
	hardPath := inner.Key(schema.RequiredKey)
	if kind == schema.NodeSelector {
		hardPath = nil
	}
	hard, giver := c.inherited(v, s, hardPath)
	at, meant := meansToReplace(top, inner, hard)
	if !meant || len(setting.Leaves(hard)) == 0 || kind == schema.NodeSelector && isPlatformOnly(hard) {
		return issue{}, false
	}
	blocks := v.holding(setting.New(nil, kind, manifest.With(nil, hardPath[len(inner):], hard)))
	if len(blocks) == 0 {
		return issue{}, false
	}
	kept := s.Path.Join(hardPath)
	i := newIssue(keptDefaultRule(), finding.Warning, placeOf(v.stack, s.Path.Join(at)), fmt.Sprintf("%s is merged with %s, so %s still applies", s.Path.Join(at), giver, kept))
	i.about(documentsOf(blocks)...)
	i.Effect = "Pods that cannot meet that hard rule stay Pending."
	i.Advice = fmt.Sprintf("To remove it, set %s to null.", kept)
	return i, true
}

// inherited gives the value that a setting has at a path from below its top source, and says from where.
func (c *checker) inherited(v *verdict, s setting.Setting, inner manifest.Path) (*manifest.Node, string) {
	for n, part := range v.stack.Parts(s.Path) {
		if _, value := manifest.At(part.Node, inner); value != nil && (len(inner) > 0 || !manifest.IsEmpty(value)) {
			if n == 0 {
				return nil, ""
			}
			return value, part.Place().Location()
		}
	}
	return c.chart.defaultAt(s.Path.Join(inner)), "the chart's default"
}

// meansToReplace reports whether a source empties a hard rule's parent with {}, or gives only a soft rule about the same thing.
func meansToReplace(top layer.Part, inner manifest.Path, hard *manifest.Node) (manifest.Path, bool) {
	if manifest.IsEmpty(top.Node) {
		return nil, true
	}
	_, own := manifest.At(top.Node, inner)
	if manifest.TypeOf(own) != manifest.Mapping {
		return nil, false
	}
	hardKeys := subjects(hard)
	return inner, manifest.IsEmpty(own) || slices.ContainsFunc(subjects(manifest.Get(own, schema.PreferredKey)), func(key string) bool { return slices.Contains(hardKeys, key) })
}

// subjects gives the node labels that rules are about.
func subjects(n *manifest.Node) []string {
	var keys []string
	for _, leaf := range setting.Leaves(n) {
		isSelector := slices.ContainsFunc(leaf, func(step manifest.Step) bool { return strings.HasSuffix(step.Key, "Selector") })
		if _, value := manifest.At(n, leaf); leaf.LastKey() == "topologyKey" || leaf.LastKey() == "key" && !isSelector {
			keys = append(keys, manifest.Text(value))
		}
	}
	return keys
}

// isPlatformOnly reports whether a node selector only names what the image needs, which nobody means to remove.
func isPlatformOnly(selector *manifest.Node) bool {
	return !slices.ContainsFunc(manifest.Entries(selector), func(e manifest.Entry) bool {
		return !strings.HasSuffix(e.Name, "kubernetes.io/os") && !strings.HasSuffix(e.Name, "kubernetes.io/arch")
	})
}

// retyped reports a label that Helm read as a number or a boolean and the chart then quoted, so that it is valid but changed.
func (c *checker) retyped(v *verdict, settings []setting.Setting) []issue {
	var issues []issue
	for _, s := range settings {
		for _, leaf := range s.Labels() {
			_, read := manifest.At(s.Node, leaf)
			if s.IsText() || manifest.TypeOf(read) == manifest.String {
				continue
			}
			part, _ := v.stack.Origin(s.Path.Join(leaf))
			written, reached := manifest.Text(part.Node), v.labelled(manifest.Text(read))
			if written == manifest.Text(read) || len(reached) == 0 {
				continue
			}
			i := newIssue(retypedValueRule(), finding.Warning, part.Place(), fmt.Sprintf("%s is not quoted, so Helm reads it as %s", written, manifest.Text(read)))
			i.about(documentsOf(reached)...)
			i.Effect, i.Advice = "The rule is valid, but it is about another label than the one you wrote.", "Put the value in quotes."
			i.offer(c.prove(v, func(after *verdict) bool { return len(after.labelled(written)) > 0 }, retype(part.Path, finding.Safe)))
			issues = append(issues, i)
		}
	}
	return issues
}

// labelled gives the blocks that have a string.
func (r *rendering) labelled(text string) []block {
	return slices.DeleteFunc(r.blocks(), func(b block) bool { return !holdsText(b.node, strconv.Quote(text)) })
}

// neverLoaded reports the settings that are in a values file, but not in what Helm loads from it.
func (c *checker) neverLoaded(v *verdict) []issue {
	stack := v.stack
	var issues []issue
	for _, repeat := range stack.Repeats() {
		kept := manifest.With(nil, repeat.Path, repeat.Kept)
		if lost := lostSettings(manifest.With(nil, repeat.Path, repeat.Lost), kept); len(lost) > 0 {
			i := newIssue(overwrittenValueRule(), finding.Error, repeat.Place, fmt.Sprintf("%s is written again on line %d, which erases the scheduling rule here", repeat.Path, repeat.KeptLine))
			i.Effect, i.Advice = "Helm keeps only the last copy of a key, with no warning.", "Write the key once, with what both copies hold."
			i.offer(c.prove(v, func(after *verdict) bool { return c.deliversAll(after, after.changedSince(v)) }, mergeCopies(repeat.Place)))
			issues = append(issues, i)
		}
	}
	for _, source := range stack.Unread() {
		later, err := layer.Open([]layer.Source{source})
		if err != nil {
			continue
		}
		for _, s := range lostSettings(later.Tree, stack.Tree) {
			i := newIssue(unreadValueRule(), finding.Warning, placeOf(later, s.Path), fmt.Sprintf(`%s stands after a "---", and Helm 3 reads only the first document of a values file`, s.Path))
			i.Effect, i.Advice = "Helm 4 merges all documents; this check follows Helm 3.", `Remove the "---", or make two files.`
			issues = append(issues, i)
		}
	}
	return issues
}

// mergeCopies gives the attempt that writes a repeated key once, if its copies do not conflict.
func mergeCopies(at finding.Place) attempt {
	return func(stack *layer.Stack) (p proposal, err error) {
		repeats := stack.Repeats()
		n := slices.IndexFunc(repeats, func(r layer.Repeat) bool { return r.File == at.File && slices.Equal(r.Path, at.Path) })
		if n < 0 {
			return p, errNoChange
		}
		parent := repeats[n].Parent
		accept := func(r *repair.Repair) bool {
			return r.Tier != repair.Suggestion && slices.Equal(r.Faults[0].Path, at.Path[len(at.Path)-1:])
		}
		anything := &schema.Type{Kind: schema.Map, Elem: &schema.Type{}}
		_, merged := repair.Plan(parent.Node, anything, repair.Options{Values: true, Accept: accept})
		if merged == parent.Node {
			return p, errNoReading
		}
		p = proposal{safety: finding.Unsafe, description: "write " + at.Path.LastKey() + " once, with what both copies hold"}
		p.stack, err = stack.Replace(parent, merged)
		return p, err
	}
}

// lostSettings gives the rules in one tree of values that another lacks.
func lostSettings(written, loaded *manifest.Node) []setting.Setting {
	return slices.DeleteFunc(setting.Find(written), func(s setting.Setting) bool {
		_, n := manifest.At(loaded, s.Path)
		return !s.IsNative() || setting.Holds(n, s.Node)
	})
}
