package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/gitops"
)

// releaseFlags say where the chart of a HelmRelease or an Application is.
type releaseFlags struct {
	charts []string
	fetch  bool
}

func (f *releaseFlags) register(set *pflag.FlagSet) {
	set.StringArrayVar(&f.charts, "chart", nil, "`CHART` folder or archive for the HelmReleases and Applications that use it (repeatable)")
	set.BoolVar(&f.fetch, "fetch", false, "download the charts that HelmReleases and Applications name")
}

// checkReleases takes over the manifests of a GitOps repository, and takes what must not be judged alone out of found.
func (j *job) checkReleases(ctx context.Context, found *targets) (*finding.Result, error) {
	if !found.looksLikeGitOps() {
		if len(j.flags.release.charts) > 0 {
			return nil, errors.New("--chart is for HelmReleases and Applications, and the targets hold none; for a values file, use `check CHART -f FILE`")
		}
		return &finding.Result{}, nil
	}
	fetcher, err := j.flags.release.fetcher()
	if err != nil {
		return nil, err
	}
	output, err := gitops.Check(ctx, gitops.Input{
		Manifests: found.manifests, Kustomizations: found.kustomizations, Whole: len(found.folders) > 0,
		Charts: j.flags.release.charts, APIVersions: j.flags.chart.release.APIVersions, Fetcher: fetcher,
		Progress: func(done, total int) { j.progress.update("Checking releases", done, total) },
	}, j.options)
	if err != nil {
		return nil, err
	}
	found.manifests = nil
	found.values = slices.DeleteFunc(found.values, func(s check.Input) bool { return output.Covers(s.Name) })
	found.foundCharts = slices.DeleteFunc(found.foundCharts, output.Covers)
	return output.Result, nil
}

// looksLikeGitOps parses nothing, so that plain manifests lose no time.
func (t *targets) looksLikeGitOps() bool {
	return len(t.kustomizations) > 0 || slices.ContainsFunc(t.manifests, func(s check.Input) bool {
		return gitops.MayHoldRelease(asUTF8(s.Data)) || len(t.folders) == 0 && gitops.MayBePatch(s.Name)
	})
}

func (f *releaseFlags) fetcher() (*gitops.Fetcher, error) {
	if !f.fetch {
		return nil, nil
	}
	cache := os.Getenv("HELM_CACHE_HOME")
	if cache == "" {
		var err error
		if cache, err = os.UserCacheDir(); err != nil {
			return nil, fmt.Errorf("--fetch needs a folder for charts, so set HELM_CACHE_HOME: %w", err)
		}
	}
	return &gitops.Fetcher{Helm: helmBinary(), CacheDir: filepath.Join(cache, "helm-affinity", "charts")}, nil
}
