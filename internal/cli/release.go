package cli

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/rules"
)

// releaseFlags say where the chart of a HelmRelease or an Application is.
type releaseFlags struct{}

func (*releaseFlags) register(*pflag.FlagSet) {}

// checkReleases judges HelmReleases and Applications, and takes what must not be judged alone out of found.
func (*job) checkReleases(context.Context, *targets) (*rules.Result, error) {
	return &rules.Result{}, nil
}
