package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

func keptDefaultRule() finding.Rule {
	return finding.Rule{
		ID:       "kept-default",
		Class:    finding.Lost,
		Severity: finding.Warning,
		Summary:  "Merging keeps a hard rule that the values were meant to replace",
		Explanation: "Helm merges mappings, so `{}` removes nothing, and a preferred rule is added to the chart's required one. " +
			"Only `null` removes a key. The same holds between two values files.",
		Faulty:   "affinity:\n  podAntiAffinity: {}\n",
		Repaired: "affinity:\n  podAntiAffinity: null\n",
	}
}

// keptDefaults reports the hard rules that survive the merge although the user evidently meant to replace them.
func keptDefaults(v *rendered.Result) []issue {
	var issues []issue
	for _, s := range v.Settings {
		kinds := []schema.Role{s.Role}
		if s.Role == schema.Affinity {
			kinds = []schema.Role{schema.NodeAffinity, schema.PodAffinity, schema.PodAntiAffinity}
		}
		for _, kind := range kinds {
			if i, kept := keptDefault(v, s, kind); kept {
				issues = append(issues, i)
			}
		}
	}
	return issues
}

func keptDefault(v *rendered.Result, s setting.Setting, kind schema.Role) (issue, bool) {
	parts := v.Stack.Parts(s.Path)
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
	hard, giver := inherited(v, s, hardPath)
	at, meant := meansToReplace(top, inner, hard)
	if !meant || len(setting.Leaves(hard)) == 0 || kind == schema.NodeSelector && isPlatformOnly(hard) {
		return issue{}, false
	}
	blocks := v.Holding(setting.New(nil, kind, manifest.With(nil, hardPath[len(inner):], hard)))
	if len(blocks) == 0 {
		return issue{}, false
	}
	kept := s.Path.Join(hardPath)
	i := newIssue(keptDefaultRule(), finding.Warning, origin.PlaceOf(v.Stack, s.Path.Join(at)), fmt.Sprintf("%s is merged with %s, so %s still applies", s.Path.Join(at), giver, kept))
	i.about(documentsOf(blocks)...)
	i.Effect = "Pods that cannot meet that hard rule stay Pending."
	i.Advice = fmt.Sprintf("To remove it, set %s to null.", kept)
	return i, true
}

// inherited gives the value that a setting has at a path from below its top source, and says from where.
func inherited(v *rendered.Result, s setting.Setting, inner manifest.Path) (*manifest.Node, string) {
	for n, part := range v.Stack.Parts(s.Path) {
		if _, value := manifest.At(part.Node, inner); value != nil && (len(inner) > 0 || !manifest.IsEmpty(value)) {
			if n == 0 {
				return nil, ""
			}
			return value, part.Place().Location()
		}
	}
	return v.Usage.DefaultAt(s.Path.Join(inner)), "the chart's default"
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
