package cli

import (
	"context"
	"errors"

	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/rules"
)

// chartFlags are Helm's flags for choosing and rendering a chart.
type chartFlags struct{}

func (*chartFlags) register(*pflag.FlagSet) {}

// isReference reports whether a target that is no local path names a chart to fetch.
func (*chartFlags) isReference(string) bool { return false }

// checkCharts judges the charts and the values files among the targets.
func (*job) checkCharts(_ context.Context, found *targets) (*rules.Result, error) {
	if len(found.charts) > 0 {
		return nil, errors.New("charts cannot be checked yet")
	}
	return &rules.Result{}, nil
}
