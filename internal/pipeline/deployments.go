package pipeline

import (
	"context"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
	"github.com/helm-affinity/helm-affinity/internal/workspace/release"
	"github.com/helm-affinity/helm-affinity/internal/workspace/repo"
)

// judgeBuilds holds each object of each Kustomize build to what repairing the built object would give.
func (g *gate) judgeBuilds(after *workspace.Workspace) fix.Verdict {
	verdict := fix.Verdict{Safety: finding.Safe}
	for _, build := range g.Repo.Builds {
		now := after.Repo.Built(build.Key)
		switch {
		case build.Objects == nil:
			// What did not build cannot get worse.
		case now == nil:
			return fix.Refusal(build.Name + " would no longer build")
		case len(now) != len(build.Objects):
			return fix.Refusal(build.Name + " would give other objects")
		default:
			for i, object := range build.Objects {
				verdict = verdict.And(g.judgeObject(object, now[i].Node).In(build.Name))
			}
		}
	}
	return verdict
}

func (g *gate) judgeObject(object *repo.Object, after *manifest.Node) fix.Verdict {
	// What only carries a release's values is judged by the render of that release.
	isCarrier := object.Kind == "ConfigMap" || object.Kind == "Secret" || slices.ContainsFunc(g.checks, func(c *releaseCheck) bool {
		return c.Object != nil && c.Object.Kind == object.Kind
	})
	if isCarrier || manifest.Equal(object.Node, after) {
		return fix.Verdict{Safety: finding.Safe}
	}
	return fix.GateObject(object.Node, repaired(object.File().Name, object.Node, g.opts.Options, g.opts.Fix), after)
}

// judgeReleases holds each release to the values that its own check has left it with.
func (g *gate) judgeReleases(ctx context.Context, after *workspace.Workspace, edits editSet) fix.Verdict {
	verdict := fix.Verdict{Safety: finding.Safe}
	for _, c := range g.checks {
		if c.Origin != release.Declared || g.repairsObjectOf(c, edits) {
			continue
		}
		switch now := after.Counterpart(g.Workspace, c.Release); {
		case now != nil:
			verdict = verdict.And(c.judgeAgainst(ctx, now, edits).In(c.Object.String() + " of " + c.Object.Deployer()))
		case !g.Repo.Unbuilt[c.Object.File()]: // Otherwise it stood in for a build that the edits have mended.
			return fix.Refusal(c.Object.String() + " would no longer be found")
		}
	}
	return verdict
}

// repairsObjectOf reports whether the edits repair the object that declares a release, as they do when its values have
// slipped out of their place. That is meant to change the values.
func (g *gate) repairsObjectOf(c *releaseCheck, edits editSet) bool {
	return slices.ContainsFunc(g.documents.Findings, func(f finding.Finding) bool {
		return f.Fixed() && edits[f.File].File != nil && f.Object.Kind == c.Object.Kind &&
			slices.ContainsFunc(c.Object.Origins, func(o repo.Origin) bool {
				return o.Document == o.Document.Owner.DocumentAt(f.Line) && o.Document.Owner.Name == f.File
			})
	})
}

// judgeAgainst takes the same release as the edited files give it.
func (c *releaseCheck) judgeAgainst(ctx context.Context, now *release.Release, edits editSet) fix.Verdict {
	hasFixes := len(c.outcome.Edits) > 0 && edits[c.outcome.Edits[0].File.Name].File != nil
	if !hasFixes && slices.EqualFunc(c.Values, now.Values, func(a, b release.Values) bool { return a.ReadsAs(&b.Source) }) {
		return fix.Verdict{Safety: finding.Safe}
	}
	var chart *render.Chart
	if c.Chart.Load != nil {
		// The check has reported a chart that does not load, or is of another version.
		if loaded, err := c.Chart.Load(ctx); err == nil && !c.Chart.Excludes(loaded.Version()) {
			chart = loaded.In(c.opts.Pool)
		}
	}
	target, err := c.target(chart)
	edited := releaseCheck{Release: now}
	sources, editedErr := edited.sources(chart)
	if err != nil || editedErr != nil {
		return fix.Refusal("its values cannot be read")
	}
	var expected *layer.Stack
	if hasFixes {
		expected = c.outcome.Stack
	}
	return values.Foresees(target, expected, sources, c.opts.Options)
}
