package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/chart/usage"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// Move gives the attempt that puts a value under another key of the same source.
func Move(from, to manifest.Path) Attempt {
	return func(stack *layer.Stack) (p Proposal, err error) {
		p = Proposal{Safety: finding.Unsafe, Steps: []string{fmt.Sprintf("move %s to %s", Spell(from), Spell(to))}}
		// With several sources, the first move would leave the others to fill the old key and clash at the new.
		parts := stack.Parts(from)
		if len(parts) == 0 {
			return p, ErrNoChange
		} else if len(parts) > 1 {
			return p, errNoReading
		}
		if isSlipOfShape(from, to) {
			p.Safety = finding.Safe
		}
		p.isHard = isHard(setting.RoleOf(to.LastKey()), parts[0].Node)
		p.Stack, err = stack.Move(parts[0], to)
		return p, err
	}
}

// isSlipOfShape reports whether a move only mends the letter case of a key, or gives a kind of affinity its wrapper.
// Any other move takes a value to be about pods that its key does not name.
func isSlipOfShape(from, to manifest.Path) bool {
	return addsWrapper(from, to) || slices.Equal(from.Parent(), to.Parent()) && strings.EqualFold(from.LastKey(), to.LastKey())
}

func addsWrapper(from, to manifest.Path) bool {
	key := from.LastKey()
	return schema.RoleOfKey(key).IsKindOfAffinity() && slices.Equal(to, from.Parent().Key(schema.Affinity.Key(), key))
}

// moveWhole is Move, but takes along the other kinds of affinity that have lost the same wrapper: they were one rule.
func moveWhole(v *rendered.Result, from, to manifest.Path) Attempt {
	moved := Move(from, to)
	if !addsWrapper(from, to) {
		return moved
	}
	_, parent := manifest.At(v.Stack.Tree, from.Parent())
	for _, entry := range manifest.Entries(parent) {
		if other := from.Parent().Key(entry.Name); entry.Name != from.LastKey() && addsWrapper(other, to.Parent().Key(entry.Name)) &&
			manifest.TypeOf(entry.Value) == manifest.Mapping && !v.Knows(other) {
			moved = moved.Then(Move(other, to.Parent().Key(entry.Name)))
		}
	}
	return moved
}

// Spell writes a path for a message. A key with dots in it is quoted, which is how a values file could have it.
func Spell(path manifest.Path) string {
	return strings.TrimPrefix(strings.NewReplacer(`["`, `."`, `"]`, `"`).Replace(path.String()), ".")
}

func claimMove(v *rendered.Result, s setting.Setting, to manifest.Path) *Claim {
	moved := moveWhole(v, s.Path, to)
	if !s.IsNative() {
		return NewClaim(func(after *Trial) bool { return !after.Failed() && after.Scheduling() != v.Scheduling() }, moved)
	}
	other := asText
	if s.IsText() {
		other = asStructure
	}
	return NewClaim(func(after *Trial) bool { return Delivers(after.Result, to) && !missesOwnPods(after.Result, s, to) },
		moved, moved.Then(Reshape(v.Renderer, to, KeepForm, false)), moved.Then(Reshape(v.Renderer, to, other, false)),
		moved.Then(Reshape(v.Renderer, to, KeepForm, true)), moved.Then(Reshape(v.Renderer, to, other, true)))
}

// missesOwnPods reports whether a setting, once moved, leaves out the pods that its old key spoke of.
func missesOwnPods(after *rendered.Result, s setting.Setting, to manifest.Path) bool {
	_, n := manifest.At(after.Stack.Tree, to)
	blocks := after.Holding(setting.New(to, s.Role, n))
	if len(blocks) == 0 {
		return false // It arrives in another shape.
	}
	component := cmp.Or(prefixOf(s), s.Path.Parent().LastKey())
	own := slices.DeleteFunc(after.Workloads(), func(d *rendered.Document) bool { return !rendered.IsNamedFor(d, component) })
	if scope := after.Usage.ScopeOf(s.Path); len(own) == 0 && len(s.Path) == len(scope.Keys)+1 {
		own = slices.DeleteFunc(after.Workloads(), func(d *rendered.Document) bool {
			return !slices.Equal(after.Usage.ScopeHolding(d.Template).Keys, scope.Keys)
		})
	}
	return len(own) > 0 && !slices.ContainsFunc(blocks, func(b rendered.Block) bool { return slices.Contains(own, b.Document) })
}

// prefixOf gives the word in front of a block's name, as in workerAffinity.
func prefixOf(s setting.Setting) string {
	key := s.Path.LastKey()
	if prefix, found := strings.CutSuffix(suggest.Fold(key[strings.LastIndexByte(key, '.')+1:]), suggest.Fold(s.Role.Key())); found {
		return prefix
	}
	return ""
}

// moveOut moves a stray setting up to the nearest level at which the chart reads it.
func moveOut(v *rendered.Result, s setting.Setting) *Claim {
	// Past a component are the keys of another workload.
	for level := s.Path.Parent(); len(level) > 0 && !v.Usage.IsComponent(level); level = level.Parent() {
		if to := level.Parent().Key(s.Path.LastKey()); v.Knows(to) {
			return claimMove(v, s, to)
		}
	}
	return nil
}

// namesSamePods reports whether a setting's own key and another are evidently about the same pods. That the chart has
// no others is no evidence: the value may be meant for a component of another version, or of another chart.
func namesSamePods(v *rendered.Result, s setting.Setting, to manifest.Path, near closeness) bool {
	words := []string{prefixOf(s)}
	if near > below {
		for _, step := range s.Path.Parent() {
			words = append(words, suggest.Fold(step.Key))
		}
	}
	workloads := v.Workloads()
	return !slices.ContainsFunc(words, func(word string) bool {
		isKept := slices.ContainsFunc(to, func(step manifest.Step) bool {
			return word == suggest.Fold(step.Key) || near != unrelated && isSlipFor(v.Usage, word, step.Key)
		})
		// A library has no pods, and its documentation often shows values under its name.
		isKept = isKept || word == suggest.Fold(s.Path[0].Key) && v.Usage.IsInLibrary(s.Path)
		isOnlyWorkload := len(workloads) == 1 && (slices.Contains(wordsForAnyPod(), word) || rendered.IsNamedFor(workloads[0], word))
		return word != "" && !isKept && !isOnlyWorkload && (word != prefixOf(s) || !slices.Contains(wordsForAnyPod(), word))
	})
}

// wordsForAnyPod are those by which a key names no component.
func wordsForAnyPod() []string {
	return []string{
		"global", "default", "defaults", "common", "custom", "extra", "additional", "values", "spec", "template",
		"scheduling", "placement", "app", "pod", "podspec", "node", "anti", "deployment", "statefulset", "daemonset",
	}
}

// isSlipFor reports whether a folded word is a key, mistyped or, for a subchart, in short. Names such as api and app,
// or worker1 and worker2, are a slip apart and mean different things.
func isSlipFor(chart *usage.Chart, word, key string) bool {
	const digits = "0123456789"
	folded := suggest.Fold(key)
	if strings.TrimRight(word, digits) == strings.TrimRight(folded, digits) {
		return false
	}
	isSubchart := slices.ContainsFunc(chart.Scopes[1:], func(scope render.Scope) bool { return scope.Keys[len(scope.Keys)-1] == key })
	isPrefix := setting.RoleOf(key) != schema.NoRole && strings.HasPrefix(folded, word)
	return isPrefix || suggest.IsNearMiss(word, folded) || suggest.IsShuffled(word, folded) || isSubchart && strings.HasSuffix(key, "-"+word)
}
