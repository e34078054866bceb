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
	"github.com/helm-affinity/helm-affinity/rules"
	"github.com/helm-affinity/helm-affinity/values"
)

// checkCharts judges the charts and the values files among the targets.
func (j *job) checkCharts(ctx context.Context, found *targets) (*rules.Result, error) {
	flags := &j.flags.chart
	release, err := j.chartRelease(found)
	if err != nil {
		return nil, err
	}
	alone := slices.DeleteFunc(slices.Clone(found.values), func(s rules.Source) bool { return slices.Contains(flags.files, s.Name) })
	result := &rules.Result{}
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
		result.Merge(checked)
	}
	for done, chart := range found.foundCharts {
		j.progress.update("charts", done, len(found.foundCharts))
		result.Merge(j.checkFoundChart(ctx, chart))
	}
	for _, file := range alone {
		checked, err := values.Check(values.Release{Files: []rules.Source{file}}, j.options)
		// A list met in a folder, such as a Kustomize patch, only looked like values.
		if err != nil && len(found.folders) > 0 {
			continue
		} else if err != nil {
			return nil, err
		}
		result.Merge(checked)
	}
	return result, nil
}

// chartRelease reads the values that the flags name.
func (j *job) chartRelease(found *targets) (values.Release, error) {
	release := j.flags.chart.release
	for _, name := range j.flags.chart.files {
		file, err := j.readValues(name, found)
		if err != nil {
			return release, err
		}
		release.Files = append(release.Files, file)
	}
	return release, nil
}

func (j *job) readValues(name string, found *targets) (rules.Source, error) {
	switch {
	case strings.Contains(name, "://"):
		return rules.Source{}, fmt.Errorf("-f takes a file, not a URL: download %s first", render.Reference{Chart: name})
	case name != "-":
		return readFile(name)
	case found.stdin != nil:
		return rules.Source{}, errors.New("stdin can be read only once")
	}
	file, err := readSource(stdinName, j.stdin)
	found.stdin = &file
	return file, err
}

func (j *job) checkChart(ctx context.Context, target string, release values.Release) (*rules.Result, error) {
	release.Chart = target
	if _, err := os.Stat(target); err != nil || j.flags.chart.repo != "" {
		scratch, err := os.MkdirTemp("", "helm-affinity-")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(scratch)
		reference := j.flags.chart.reference(target)
		if release.Chart, err = render.Pull(ctx, helmBinary(), reference, scratch); err != nil {
			return nil, err
		}
		release.ChartName = reference.String()
	}
	if !j.flags.chart.probe {
		return values.Check(release, j.options)
	}
	return values.Probe(release, j.options, func(done, total int) {
		j.progress.update("probing "+cmp.Or(release.ChartName, target), done, total)
	})
}

// checkFoundChart checks a chart that was met in a folder. One that cannot be checked does not hide the others.
func (j *job) checkFoundChart(ctx context.Context, folder string) *rules.Result {
	flags := j.flags.chart.release
	result, err := j.checkChart(ctx, folder, values.Release{Name: flags.Name, APIVersions: flags.APIVersions, SkipSchemaValidation: flags.SkipSchemaValidation})
	if err == nil {
		return result
	}
	result = &rules.Result{Skipped: 1}
	finding, keep := j.options.Policy.Judge(rules.Finding{
		Rule: "render-failure", Severity: rules.Note, File: folder + "/" + chartFile, Line: 1, Column: 1,
		Message: "this chart was not checked: " + strings.Join(strings.Fields(err.Error()), " "),
		Advice:  "If it needs values, name it as a target and give them with -f.",
	})
	if keep {
		result.Findings = append(result.Findings, finding)
	}
	return result
}
