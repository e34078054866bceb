package gitops

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/gitops/kustomize"
	"github.com/helm-affinity/helm-affinity/internal/gitops/release"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// fewUnknown is how many releases with an unknown source get a note each, when nothing is fetched anyway.
const fewUnknown = 3

// releaseCheck is the check of one release.
type releaseCheck struct {
	*release.Release
	outcome *values.Outcome
	// findings say what stood in the way.
	findings []finding.Finding
	// unfetched is set when the chart is elsewhere, and nothing is fetched.
	unfetched bool
	// patchFailed is set once one of the release's post-renderers has failed.
	patchFailed bool
}

func checkRelease(ctx context.Context, r *release.Release, charts *charts, opts check.Options) *releaseCheck {
	opts.Policy.Annotated = finding.IgnoredBy(r.Object.Node)
	c := &releaseCheck{Release: r, findings: r.Findings}
	opts.Namespace, opts.KubeVersion = r.Namespace, cmp.Or(opts.KubeVersion, r.KubeVersion)
	var renderErr error
	if chart := c.chart(ctx, charts); chart != nil {
		if renderErr = c.run(chart, opts); renderErr == nil {
			c.blamePatches(chart, opts)
			return c
		}
	}
	switch err := c.run(nil, opts); {
	case err != nil:
		c.outcome = &values.Outcome{}
		c.findings = append(c.findings, r.Object.Finding(uncheckedReleaseRule(), manifest.Keys("spec"), finding.Finding{
			Message: fmt.Sprintf("%s cannot be checked: %s", r.Object, finding.OneLine(err)),
		}))
	case renderErr != nil && (c.Incomplete || c.hasUnknowns()):
		c.report(repo.PartialCheckRule(), finding.Note, "its chart does not render without the values that only the cluster has", renderErr)
	case renderErr != nil && c.patchFailed:
		c.findings = append(c.findings, r.Object.Finding(uncheckedReleaseRule(), postRenderersPath(), finding.Finding{
			Message: fmt.Sprintf("only the values of %s were checked, since a patch does not apply: %s", r.Object, finding.OneLine(renderErr)),
			Effect:  "Flux fails in the same way, and installs nothing.",
		}))
	case renderErr != nil:
		c.report(uncheckedReleaseRule(), finding.Warning, "its chart does not render", renderErr)
	}
	return c
}

// blamePatches points at the release's own post-renderers for the faults that the chart does not have without them.
// Those are mended in the patch that made them, not by one more.
func (c *releaseCheck) blamePatches(chart *render.Chart, opts check.Options) {
	if len(c.PostRenderers) == 0 || len(c.outcome.ChartFaults) == 0 {
		return
	}
	unpatched := *c.Release
	unpatched.PostRenderers = nil
	bare := releaseCheck{Release: &unpatched}
	if bare.run(chart, opts) != nil {
		return
	}
	c.outcome.ChartFaults = slices.DeleteFunc(c.outcome.ChartFaults, func(fault values.ChartFault) bool {
		if slices.ContainsFunc(bare.outcome.ChartFaults, func(own values.ChartFault) bool { return own.Object == fault.Object }) {
			return false
		}
		for _, i := range fault.Findings {
			f := c.outcome.Findings[i]
			moved := c.Object.Written(postRenderersPath()).Place(f)
			moved.Path, moved.Advice = f.Path, "A patch in spec.postRenderers makes this fault; the chart's own output does not have it."
			c.outcome.Findings[i] = moved
		}
		return true
	})
}

// chart gives the release's chart, or reports why there is none.
func (c *releaseCheck) chart(ctx context.Context, charts *charts) *render.Chart {
	if chart := charts.given(c.Release); chart != nil {
		return chart
	}
	switch {
	case c.Chart.Unknown != "" && (charts.fetcher != nil || charts.unknown <= fewUnknown):
		c.report(repo.PartialCheckRule(), finding.Note, c.Chart.Unknown, nil)
	case c.Chart.Dir != "":
		chart, err := charts.local(c.Chart.Dir)
		if err != nil {
			c.report(uncheckedReleaseRule(), finding.Warning, "its chart does not load", err)
		}
		return chart
	case charts.fetcher == nil:
		c.unfetched = true
	default:
		chart, err := charts.remote(ctx, c.Chart.Remote)
		if err != nil {
			c.report(uncheckedReleaseRule(), finding.Error, "its chart cannot be fetched", err)
		}
		return chart
	}
	return nil
}

func (c *releaseCheck) report(rule finding.Rule, severity finding.Severity, reason string, cause error) {
	f := finding.Finding{
		Severity: severity,
		Message:  fmt.Sprintf("only the values of %s were checked, since %s", c.Object, reason),
		Advice:   "For a full check, name the chart with --chart.",
	}
	if cause != nil {
		f.Message, f.Advice = f.Message+": "+finding.OneLine(cause), ""
	}
	c.findings = append(c.findings, c.Object.Finding(rule, c.Chart.At, f))
}

func (c *releaseCheck) run(chart *render.Chart, opts check.Options) (err error) {
	sources, err := c.sources(chart)
	if err == nil && chart != nil && c.Chart.NoDefaults {
		chart, err = chart.WithDefaults()
	}
	if err != nil {
		return err
	}
	target := values.Release{Chart: chart, Name: c.Name, APIVersions: c.APIVersions, Sources: sources, Unknowns: true}
	if len(c.PostRenderers) > 0 {
		target.PostRender = c.postRender
	}
	if c.outcome, err = values.Check(target, opts); err == nil && chart != nil && c.Chart.Dir == "" {
		c.adoptFindingsIn(chart)
	}
	return err
}

// adoptFindingsIn moves the findings in the files of somebody else's chart to the release that uses it.
func (c *releaseCheck) adoptFindingsIn(chart *render.Chart) {
	for i, f := range c.outcome.Findings {
		if name, inChart := strings.CutPrefix(filepath.ToSlash(f.File), chart.String()+"/"); inChart && !f.Fixed() {
			moved := c.Object.Written(c.Chart.At).Place(f)
			moved.Path, moved.Template, moved.Fix = f.Path, cmp.Or(f.Template, name), f.Fix.Suggested()
			c.outcome.Findings[i] = moved
		}
	}
}

func (c *releaseCheck) sources(chart *render.Chart) ([]layer.Source, error) {
	var sources []layer.Source
	for _, values := range c.Values {
		if values.InChart == "" {
			sources = append(sources, values.Source)
		} else if chart == nil {
			continue
		} else if data, found := chart.File(values.InChart); found {
			source := layer.File(chart.String()+"/"+values.InChart, data)
			source.ReadOnly = true
			sources = append(sources, source)
		} else if !values.Optional {
			return nil, fmt.Errorf("chart %s has no file %s", chart, values.InChart)
		}
	}
	return sources, nil
}

func (c *releaseCheck) postRender(manifests []render.Manifest) ([]render.Manifest, error) {
	texts := make([]string, len(manifests))
	for i, m := range manifests {
		texts[i] = m.Text
	}
	for _, patches := range c.PostRenderers {
		var err error
		if texts, err = kustomize.Apply(patches, texts); err != nil {
			c.patchFailed = true
			return nil, err
		}
	}
	var patched []render.Manifest
	for i, m := range manifests {
		if m.Text = texts[i]; m.Text != "" {
			patched = append(patched, m)
		}
	}
	return patched, nil
}

func (c *releaseCheck) hasUnknowns() bool {
	return setting.IsUnknown(c.Name) || slices.ContainsFunc(c.Values, func(v release.Values) bool {
		return setting.IsUnknown(string(v.Text)) || v.Document != nil && setting.IsUnknown(string(v.Document.Text))
	})
}

// unfetchedNote says once, not for every release, that charts were not at hand.
func unfetchedNote(checks []*releaseCheck) []finding.Finding {
	unfetched := slices.DeleteFunc(slices.Clone(checks), func(c *releaseCheck) bool { return !c.unfetched })
	if len(unfetched) == 0 {
		return nil
	}
	first := unfetched[0]
	message := fmt.Sprintf("only the values of %s were checked, without its chart", first.Object)
	if len(unfetched) > 1 {
		message = fmt.Sprintf("only the values of %d releases, this one among them, were checked, without their charts", len(unfetched))
	}
	// It is about them all, so the annotation of the first does not count.
	return []finding.Finding{first.Object.Written(first.Chart.At).Place(repo.PartialCheckRule().Finding(finding.Finding{
		Object: first.Object.Object, Message: message,
		Effect: "The check is partial: whether a value is read, and in which form, depends on the chart.",
		Advice: "For a full check, add --fetch, or name a chart with --chart.",
	}))}
}
