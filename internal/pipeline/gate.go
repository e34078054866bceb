package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/release"
)

// A release proves a fix for itself, and a manifest's check for one object. A file may also serve other releases, or
// be a base or a patch. So the repository is read and built again as the fixes would leave it, and each deployment
// must come out as its own check foresaw.

// holdToGate lowers each fix that harms a deployment, and takes back its edits. It does so for fixes that are only
// offered too, so that what a check calls fixable is what a fix then makes.
func (s *survey) holdToGate(ctx context.Context) error {
	for level := max(s.opts.Fix, finding.FixSafe); level <= finding.FixUnsafe; level++ {
		if !slices.ContainsFunc(s.results(), func(r *finding.Result) bool { return s.offers(r, level) }) {
			continue
		}
		plan := s
		if level > s.opts.Fix {
			var err error
			if plan, err = s.again(ctx, level); err != nil {
				return err
			}
		}
		g := gate{survey: plan, refused: map[string]fix.Verdict{}}
		if err := g.admit(ctx, plan.editSets()); err != nil {
			return err
		}
		for i, c := range s.checks {
			// The fixes of a release stand or fall together, wherever their findings point.
			if edits := plan.checks[i].outcome.Edits; len(edits) > 0 {
				s.lower(&c.outcome.Result, level, func(string) fix.Verdict { return g.verdictOn(edits[0].File.Name) })
			}
		}
		if s.lower(s.documents, level, g.verdictOn); plan == s {
			s.dropFixedElsewhere(g.repaired)
		}
	}
	return nil
}

// sharesFiles is false for plain manifests, and for one chart with its -f files: their own check has seen all that uses them.
func (s *survey) sharesFiles() bool {
	return s.Repo != nil || slices.ContainsFunc(s.checks, func(c *releaseCheck) bool {
		isDefaults := func(v release.Values) bool { return s.Tree.IsDefaults(v.FileName()) }
		return c.Chart.IsFolder && (len(c.Values) == 0 || slices.ContainsFunc(c.Values, isDefaults))
	})
}

// isJudgedAt reports whether the gate at a level decides on a fix. A fix that the run makes is judged with all that it
// makes, and one that it only offers at the lowest level that would make it.
func (s *survey) isJudgedAt(f *finding.Fix, level finding.FixLevel) bool {
	return f != nil && f.Safety != finding.Suggestion && max(f.Safety.Level(), s.opts.Fix) == level
}

func (s *survey) offers(r *finding.Result, level finding.FixLevel) bool {
	return slices.ContainsFunc(r.Findings, func(f finding.Finding) bool { return s.isJudgedAt(f.Fix, level) })
}

// lower applies the verdicts of the gate at a level to the fixes and the edits of a result.
func (s *survey) lower(r *finding.Result, level finding.FixLevel, verdictOn func(file string) fix.Verdict) {
	for i := range r.Findings {
		f := &r.Findings[i]
		if verdict := verdictOn(f.File); verdict.Safety != finding.Safe && s.isJudgedAt(f.Fix, level) {
			f.Fix = new(*f.Fix)
			f.Fix.Applied = false
			verdict.Lower(f.Fix)
		}
	}
	if level == s.opts.Fix {
		r.Edits = slices.DeleteFunc(r.Edits, func(e manifest.FileEdits) bool { return verdictOn(e.File.Name).Safety != finding.Safe })
	}
}

// dropFixedElsewhere takes from some releases the findings that another has too, and has fixed.
func (s *survey) dropFixedElsewhere(repaired []*releaseCheck) {
	fixed := map[string]bool{}
	for _, c := range s.checks {
		for _, f := range c.outcome.Findings {
			if f.Fixed() {
				fixed[f.Rule+f.Location()] = true
			}
		}
	}
	for _, c := range repaired {
		c.outcome.Findings = slices.DeleteFunc(c.outcome.Findings, func(f finding.Finding) bool { return !f.Fixed() && fixed[f.Rule+f.Location()] })
	}
}

// editSet holds the edits of some files, by name, that are made all together or not at all.
type editSet map[string]manifest.FileEdits

func (e editSet) add(more manifest.FileEdits) {
	e[more.File.Name] = manifest.FileEdits{File: more.File, Edits: slices.Concat(e[more.File.Name].Edits, more.Edits)}
}

// editSets keeps the files that one release edits in one set, since it has proved them together.
func (s *survey) editSets() []editSet {
	var sets []editSet
	add := func(edits ...manifest.FileEdits) {
		joined := editSet{}
		sets = slices.DeleteFunc(sets, func(set editSet) bool {
			overlaps := slices.ContainsFunc(edits, func(e manifest.FileEdits) bool { return set[e.File.Name].File != nil })
			if overlaps {
				maps.Copy(joined, set)
			}
			return overlaps
		})
		for _, e := range edits {
			joined.add(e)
		}
		sets = append(sets, joined)
	}
	for _, c := range s.checks {
		if len(c.outcome.Edits) > 0 {
			add(c.outcome.Edits...)
		}
	}
	for _, e := range s.documents.Edits {
		add(e)
	}
	return sets
}

// gate judges the edits of a survey.
type gate struct {
	*survey
	admitted []editSet
	// repaired holds the releases whose errors the admitted fixes of others end.
	repaired []*releaseCheck
	// refused holds the verdict on each file that is not admitted.
	refused map[string]fix.Verdict
}

// admit tries all the sets at once. It refuses each that is alone to blame for an objection, and otherwise tries them apart.
func (g *gate) admit(ctx context.Context, sets []editSet) error {
	if len(sets) == 0 {
		return nil
	}
	t, err := g.judge(ctx, slices.Concat(g.admitted, sets))
	if err != nil {
		return err
	}
	objections := t.objections
	if len(objections) == 0 {
		g.admitted, g.repaired = append(g.admitted, sets...), t.repaired
		return nil
	}
	setOf := map[string]int{}
	for i, set := range sets {
		for name := range set {
			setOf[name] = i
		}
	}
	verdicts := map[int]fix.Verdict{}
	for _, o := range objections {
		suspects := map[int]bool{}
		for _, name := range o.files {
			if i, isEdited := setOf[name]; isEdited || len(sets) == 1 {
				suspects[i] = true
			}
		}
		for i := range suspects {
			if len(suspects) == 1 {
				verdicts[i] = cmp.Or(verdicts[i], o.Verdict).And(o.Verdict)
			}
		}
	}
	if len(verdicts) == 0 && len(sets) > 1 {
		return cmp.Or(g.admit(ctx, sets[:len(sets)/2]), g.admit(ctx, sets[len(sets)/2:]))
	}
	var rest []editSet
	for i, set := range sets {
		verdict, isRefused := verdicts[i]
		if !isRefused && len(sets) > 1 {
			rest = append(rest, set)
			continue
		}
		for name := range set {
			g.refused[name] = cmp.Or(verdict, objections[0].Verdict)
		}
	}
	return g.admit(ctx, rest)
}

func (g *gate) verdictOn(file string) fix.Verdict {
	return cmp.Or(g.refused[file], fix.Verdict{Safety: finding.Safe})
}

// judge tries some edits.
func (g *gate) judge(ctx context.Context, sets []editSet) (_ *trial, err error) {
	t, contents := &trial{survey: g.survey, edits: editSet{}}, map[string][]byte{}
	for _, set := range sets {
		maps.Copy(t.edits, set)
	}
	for name, e := range t.edits {
		if contents[name], err = finding.Edited(e); err != nil {
			t.hear(fix.Refusal("the releases that share "+name+" need different repairs of it"), []string{name})
		}
	}
	if len(t.objections) > 0 {
		return t, nil
	}
	if t.after, err = g.With(ctx, contents); err != nil {
		return nil, err
	}
	if t.Repo != nil {
		t.judgeBuilds()
	}
	t.judgeReleases(ctx)
	return t, ctx.Err()
}
