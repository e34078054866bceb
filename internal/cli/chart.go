package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
)

// checkCharts judges the charts and the values files among the targets.
func (j *job) checkCharts(ctx context.Context, found *targets) (*finding.Result, error) {
	flags := &j.flags.chart
	release, err := j.chartRelease(found)
	if err != nil {
		return nil, err
	}
	alone := slices.DeleteFunc(slices.Clone(found.values), func(s check.Input) bool { return slices.Contains(flags.files, s.Name) })
	result := &finding.Result{}
	switch {
	case len(found.charts) > 1 && flags.givesValues():
		return nil, errors.New("-f and --set belong to one chart; name only one")
	case len(found.charts) == 0 && flags.givesValues():
		return nil, errors.New("-f and --set need a chart among the targets; to check a values file alone, name it as a target")
	case len(found.charts)+len(found.foundCharts) == 0 && flags.probe:
		return nil, errors.New("--probe needs a chart among the targets")
	}
	for _, chart := range found.charts {
		checked, err := j.checkChart(ctx, chart, release)
		if err != nil {
			return nil, err
		}
		result.Add(checked)
	}
	for done, chart := range found.foundCharts {
		j.progress.update("charts", done, len(found.foundCharts))
		result.Add(j.checkFoundChart(ctx, chart))
	}
	for _, file := range alone {
		checked, err := values.Check(values.Release{Sources: []layer.Source{layer.File(file.Name, file.Data)}}, j.options)
		// A list met in a folder, such as a Kustomize patch, only looked like values.
		if err != nil && len(found.folders) > 0 {
			continue
		} else if err != nil {
			return nil, err
		}
		result.Add(&checked.Result)
	}
	return result, nil
}

// chartRelease reads the values that the flags name.
func (j *job) chartRelease(found *targets) (values.Release, error) {
	release, given := j.flags.chart.release, j.flags.chart.values
	for _, name := range j.flags.chart.files {
		file, err := j.readValues(name, found)
		if err != nil {
			return release, err
		}
		given.Files = append(given.Files, layer.File(file.Name, file.Data))
	}
	release.Sources = given.Sources()
	return release, nil
}

func (j *job) readValues(name string, found *targets) (check.Input, error) {
	switch {
	case strings.Contains(name, "://"):
		return check.Input{}, fmt.Errorf("-f takes a file, not a URL: download %s first", render.Reference{Chart: name})
	case name != "-":
		return readFile(name)
	case found.stdin != nil:
		return check.Input{}, errors.New("stdin can be read only once")
	}
	file, err := readSource(stdinName, j.stdin)
	found.stdin = &file
	return file, err
}

func (j *job) checkChart(ctx context.Context, target string, release values.Release) (*finding.Result, error) {
	location, name := target, ""
	if _, err := os.Stat(target); err != nil || j.flags.chart.repo != "" {
		reference := j.flags.chart.reference(target)
		if location, err = render.Pull(ctx, helmBinary(), reference, os.TempDir()); err != nil {
			return nil, err
		}
		name = reference.String()
	}
	chart, err := render.Load(location)
	if err != nil {
		return nil, err
	}
	if release.Chart, release.OwnChart = chart, true; name != "" {
		release.Chart = chart.Named(name)
	}
	var outcome *values.Outcome
	if j.flags.chart.probe {
		outcome, err = values.Probe(release, j.options, func(done, total int) { j.progress.update("probing "+cmp.Or(name, target), done, total) })
	} else {
		outcome, err = values.Check(release, j.options)
	}
	if err != nil {
		return nil, err
	}
	return &outcome.Result, nil
}

// checkFoundChart checks a chart that was met in a folder. One that cannot be checked does not hide the others.
func (j *job) checkFoundChart(ctx context.Context, folder string) *finding.Result {
	result, err := j.checkChart(ctx, folder, j.flags.chart.release)
	if err == nil {
		return result
	}
	return &finding.Result{Skipped: 1, Findings: []finding.Finding{values.RenderFailureRule().Finding(finding.Finding{
		Severity: finding.Note, Place: finding.Place{File: folder + "/" + chartFile, Line: 1, Column: 1},
		Message: "this chart was not checked: " + finding.OneLine(err),
		Advice:  "If it needs values, name it as a target and give them with -f.",
	})}}
}
