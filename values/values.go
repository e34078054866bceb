// Package values checks Helm values by what their chart makes of them.
//
// It renders the chart in process, as `helm template` does, and holds the result to the rules of package rules.
// Each fault is reported at the line of the values that caused it, or at the template if the chart is at fault.
// It also reports keys that the chart never reads, and scheduling values that it overwrites. A fix is offered only after
// a new render has proved it.
//
// It renders with Helm 3's engine, or with Helm 4's and a note if only that can render the release.
//
// The chart runs in the caller's process, with no limit on time or memory, and cannot be cancelled. A chart that
// loops or calls itself can stop that process: give a chart that you do not trust to the command, which has limits.
//
// Helm's libraries write warnings, which may quote values, to the standard logger of package log.
package values

import (
	"errors"
	"os"

	"github.com/helm-affinity/helm-affinity/internal/check"
	checker "github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/released"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
	"github.com/helm-affinity/helm-affinity/rules"
)

// Release is a chart with its values, as Helm's command line names them. The namespace and the Kubernetes version
// are those of rules.Options.
type Release struct {
	// Chart is the path of a chart's folder or archive. With none, the values are checked alone, with warnings only.
	// A link in the folder that leads out of its Git work tree is passed over, with a note.
	Chart string
	// ChartName is what findings call the chart, if not its path.
	ChartName string
	// Name is the release name. With none, no {{ }} in the values is evaluated into a fix.
	Name string

	// Files are the values files, as for -f: later ones win.
	Files []rules.Source
	// Set, SetString, SetJSON and SetLiteral hold the arguments of Helm's flags of those names, such as "a.b=1,c=2".
	Set, SetString, SetJSON, SetLiteral []string
	// SetFile holds the arguments of --set-file, such as "a.b=rule.yaml". The files are read from disk.
	SetFile []string

	// APIVersions are added to .Capabilities.APIVersions.
	APIVersions []string
	// SkipSchemaValidation leaves the chart's values.schema.json out.
	SkipSchemaValidation bool
}

// Check finds the faults in a release, and makes the fixes that the options ask for in Result.Changes. It writes no file.
// Fixes go to the values files; with no values given, to the values.yaml of a chart in a folder.
// An error means that the release could not be checked: a chart that does not load, say, or a `required` that fails.
func Check(release Release, opts rules.Options) (*rules.Result, error) {
	return release.run(opts, checker.Check)
}

// Probe is Check for chart authors. It also gives a valid value to each scheduling key in the chart's values.yaml,
// alone and with its component switched on, and reports those that do not arrive whole in the right pods.
// It calls progress, unless that is nil, before each key.
func Probe(release Release, opts rules.Options, progress func(done, total int)) (*rules.Result, error) {
	if release.Chart == "" {
		return nil, errors.New("a probe needs a chart")
	}
	return release.run(opts, func(target checker.Release, opts check.Options) (*checker.Outcome, error) {
		return checker.Probe(target, opts, progress)
	})
}

func (r *Release) run(opts rules.Options, judge func(checker.Release, check.Options) (*checker.Outcome, error)) (*rules.Result, error) {
	tree := files.OnDisk()
	target, err := r.load(tree)
	if err != nil {
		return nil, err
	}
	return released.Check[*rules.Result](opts, (*check.CRDs)(opts.CRDs), (*check.Cluster)(opts.Cluster), func(opts check.Options) (*finding.Result, error) {
		outcome, err := judge(target, opts)
		if err != nil {
			return nil, err
		}
		outcome.Findings = append(outcome.Findings, tree.PassedOver()...)
		return &outcome.Result, nil
	})
}

func (r *Release) load(tree *files.Tree) (checker.Release, error) {
	flags := layer.Flags{Set: r.Set, SetString: r.SetString, SetJSON: r.SetJSON, SetFile: r.SetFile, SetLiteral: r.SetLiteral, ReadFile: os.ReadFile}
	for _, file := range r.Files {
		flags.Files = append(flags.Files, layer.File(file.Name, file.Data))
	}
	target := checker.Release{Name: r.Name, Sources: flags.Sources(), APIVersions: r.APIVersions, SkipSchema: r.SkipSchemaValidation}
	if r.Chart == "" {
		return target, nil
	}
	target.OwnChart = true
	var err error
	if target.Chart, err = tree.LoadChart(r.Chart); err == nil && r.ChartName != "" {
		target.Chart = target.Chart.Named(r.ChartName)
	}
	return target, err
}
