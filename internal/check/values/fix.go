package values

import (
	"errors"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// proposal is the values after an edit, with what to tell the user of it.
type proposal struct {
	stack       *layer.Stack
	safety      finding.Safety
	description string
	// candidate is what was written, as YAML.
	candidate string
}

// attempt makes one kind of edit. It works on any state of the values, so that fixes can follow each other.
type attempt func(*layer.Stack) (proposal, error)

var errNoChange = errors.New("nothing to change")

// then gives the attempt that makes both edits. The first may be nil.
func (first attempt) then(second attempt) attempt {
	if first == nil {
		return second
	}
	return func(stack *layer.Stack) (proposal, error) {
		a, err := first(stack)
		if err != nil {
			return a, err
		}
		b, err := second(a.stack)
		if a.safety != finding.Safe {
			b.safety = a.safety
		}
		if !strings.HasSuffix(a.description, b.description) {
			a.description += "; " + b.description
		}
		b.description, b.candidate = a.description, a.candidate+b.candidate
		return b, err
	}
}

// remedy is an attempt that a render has proved.
type remedy struct {
	attempt attempt
	proposal
}

// maySearch bounds the renders spent on remedies. Past the bound a fault is still reported, and a later round mends it.
func (c *checker) maySearch() bool {
	const most = 40
	c.searches++
	return !c.probing && c.Chart != nil && c.searches <= most
}

// prove gives the first attempt whose render passes a test and has no error that the render before lacked.
func (c *checker) prove(before *verdict, passes func(after *verdict) bool, attempts ...attempt) *remedy {
	if !c.maySearch() {
		return nil
	}
	for _, try := range attempts {
		p, err := try(before.stack)
		if err != nil {
			continue
		}
		if after, err := c.judge(p.stack); err == nil && !after.isWorseThan(before) && passes(after) {
			c.weigh(&p, before, after)
			return &remedy{try, p}
		}
	}
	return nil
}

// weigh says so when a fix switches on a hard rule, and makes it unsafe if the given cluster then has no room.
func (c *checker) weigh(p *proposal, before, after *verdict) {
	leavesPending := func(f fault) bool { return f.Class == finding.NoRoom && !before.has(f.id()) }
	switch {
	case c.opts.Cluster != nil && slices.ContainsFunc(after.faults, leavesPending):
		p.safety = finding.Unsafe
		p.description += finding.LeavesPending
	case after.hardRules() > before.hardRules():
		p.description += finding.SwitchesOnHardRule
	}
}

// hardRules counts the blocks that can keep a pod off a node, and that Kubernetes takes as they are.
func (v *verdict) hardRules() int {
	count := 0
	for _, b := range v.blocks() {
		hard := b.role == schema.NodeSelector || holdsText(b.node, "DoNotSchedule") || !manifest.IsEmpty(manifest.Get(b.node, schema.RequiredKey))
		if hard && !v.failed() && !manifest.IsEmpty(b.node) && !v.hasErrorIn(b) {
			count++
		}
	}
	return count
}

func (v *verdict) hasErrorIn(b block) bool {
	return slices.ContainsFunc(v.faults, func(f fault) bool {
		return f.Severity == finding.Error && b.document == f.document && (f.Path.HasPrefix(b.path) || b.path.HasPrefix(f.Path) && f.Class.IsShape())
	})
}

func (v *verdict) isWorseThan(before *verdict) bool {
	if v.failed() {
		return !before.failed()
	}
	return before.failure == nil && before.broken == nil && slices.ContainsFunc(v.faults, func(f fault) bool {
		return f.Severity == finding.Error && !before.has(f.id())
	})
}

// delivers reports whether the value at a path arrives whole, in a block that has no error.
func (c *checker) delivers(v *verdict, path manifest.Path) bool {
	_, n := manifest.At(v.stack.Tree, path)
	if n == nil || v.failed() {
		return false
	}
	s := setting.New(path, setting.RoleOf(path.LastKey()), n)
	blocks := v.holding(s)
	if len(blocks) == 0 && s.Shape != nil && (!s.IsNative() || len(schema.Walk(s.Shape, schema.Block(s.Role))) > 0) {
		// A chart's own format arrives in another shape.
		trails := c.follow(v.stack.Values, []setting.Setting{s})
		return len(trails) == 1 && len(trails[0].lost) == 0 && !slices.ContainsFunc(v.blocks(), func(b block) bool {
			return b.role == s.Role && v.hasErrorIn(b)
		})
	}
	// Another block may have the same content from a faulty twin.
	return slices.ContainsFunc(blocks, func(b block) bool { return !v.hasErrorIn(b) && !holdsText(b.node, "{{") })
}

func (c *checker) deliversAll(v *verdict, paths []manifest.Path) bool {
	return !v.failed() && !slices.ContainsFunc(paths, func(path manifest.Path) bool { return !c.delivers(v, path) })
}

// changedSince gives the settings that an edit wrote or changed.
func (v *verdict) changedSince(before *verdict) []manifest.Path {
	var paths []manifest.Path
	for _, s := range v.settings {
		if _, old := manifest.At(before.stack.Tree, s.Path); !manifest.Equal(old, s.Node) {
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// offer gives a finding its fix. None is made that the report could not tell of.
func (i *issue) offer(r *remedy) {
	if r == nil || i.Secret {
		i.Fix = i.Fix.Suggested()
		return
	}
	i.remedy = r
	i.Fix = &finding.Fix{Safety: r.safety, Description: r.description}
	if r.candidate != "" {
		i.Fix.Candidates = []string{r.candidate}
	}
	for _, change := range r.stack.Changes() {
		if change.File.Name == i.File {
			i.Fix.Edits = append(i.Fix.Edits, finding.Positioned(change.File, change.Edits)...)
		}
	}
}

// fix applies the fixes that the options allow. One may uncover the next, so it goes in rounds.
func (c *checker) fix(first *diagnosis) (last *diagnosis, fixed []issue) {
	const mostRounds = 5
	last = first
	for range mostRounds {
		stack, applied := c.applyRemedies(last)
		if len(applied) == 0 {
			break
		}
		next, err := c.diagnose(stack)
		if err != nil || next.failed() || next.isWorseThan(last.verdict) {
			break
		}
		last, fixed = next, append(fixed, applied...)
	}
	// Findings give positions in the files as they were read.
	for n := range last.issues {
		left := &last.issues[n]
		if at := slices.IndexFunc(first.issues, func(i issue) bool {
			return i.Rule == left.Rule && slices.Equal(i.Path, left.Path) && i.File == left.File
		}); at >= 0 && last != first {
			left.Place = first.issues[at].Place
		}
	}
	return last, fixed
}

func (c *checker) applyRemedies(d *diagnosis) (stack *layer.Stack, applied []issue) {
	stack = d.stack
	made := map[*remedy]bool{}
	for _, i := range d.issues {
		if i.remedy == nil || !c.opts.Fix.Allows(i.remedy.safety) {
			continue
		}
		if !made[i.remedy] {
			p, err := i.remedy.proposal, error(nil)
			if len(made) > 0 {
				p, err = i.remedy.attempt(stack)
			}
			switch {
			case err == nil:
				stack = p.stack
			case !errors.Is(err, errNoChange): // With no change, an alias has carried an earlier fix here.
				continue
			}
			made[i.remedy] = true
		}
		fix := *i.Fix
		fix.Applied = true
		i.Fix = &fix
		applied = append(applied, i)
	}
	return stack, applied
}
