package fix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// Move gives the attempt that puts a value under another key of the same source.
func Move(from, to manifest.Path) Attempt {
	return func(stack *layer.Stack) (p Proposal, err error) {
		p = Proposal{Safety: finding.Unsafe, Description: fmt.Sprintf("move %s to %s", Spell(from), Spell(to))}
		// With several sources, the first move would leave the others to fill the old key and clash at the new.
		parts := stack.Parts(from)
		if len(parts) != 1 {
			return p, errNoReading
		}
		p.Stack, err = stack.Move(parts[0], to)
		return p, err
	}
}

// Spell writes a path for a message. A key with dots in it is quoted, which is how a values file could have it.
func Spell(path manifest.Path) string {
	return strings.TrimPrefix(strings.NewReplacer(`["`, `."`, `"]`, `"`).Replace(path.String()), ".")
}

func (fixes *Finder) proveMove(s setting.Setting, to manifest.Path) *Remedy {
	v := fixes.before
	moved := Move(s.Path, to)
	if !s.IsNative() {
		return fixes.Prove(func(after *rendered.Result) bool { return !after.Failed() && after.Scheduling() != v.Scheduling() }, moved)
	}
	other := asText
	if s.IsText() {
		other = asStructure
	}
	return fixes.Prove(func(after *rendered.Result) bool { return Delivers(after, to) && !missesOwnPods(after, s, to) },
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
func (fixes *Finder) moveOut(s setting.Setting) *Remedy {
	v := fixes.before
	// Past a component are the keys of another workload.
	for level := s.Path.Parent(); len(level) > 0 && !v.Usage.IsComponent(level); level = level.Parent() {
		if to := level.Parent().Key(s.Path.LastKey()); v.Usage.Reads(to) {
			return fixes.proveMove(s, to)
		}
	}
	return nil
}
