// Package gitops checks the Flux HelmReleases and Argo CD Applications of a repository,
// and the plain manifests that it deploys beside them.
package gitops

import (
	"bytes"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/gitops/release"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
)

// Input is what to check.
type Input struct {
	Manifests, Kustomizations []check.Input
	// Whole is set when the files are all those of a folder, so that an object not among them is worth a warning.
	Whole bool
	// Charts are folders or archives that stand in for the charts that releases name.
	Charts []string
	// APIVersions are those that the cluster serves beside the built-in ones.
	APIVersions []string
	// Fetcher downloads the other charts. Without one, the network is never used.
	Fetcher *Fetcher
	// Progress, if set, is called after each release.
	Progress func(done, total int)
}

// Output is the outcome of a check.
type Output struct {
	*finding.Result
	// Covers reports whether a values file or a chart was judged as part of a release, and must not be judged alone.
	Covers func(path string) bool
}

// MayHoldRelease reports, without parsing, whether UTF-8 text could hold a release, lead to one, or be encrypted for Flux.
func MayHoldRelease(text []byte) bool {
	// CRDs and annotations name these groups too, so only an apiVersion counts. Its capital is quick to find.
	const reach = 100
	for rest, found := text, true; found; {
		_, rest, found = bytes.Cut(rest, []byte("Version"))
		value, _, _ := bytes.Cut(rest[:min(len(rest), reach)], []byte("/"))
		for _, group := range []string{".fluxcd.io", "flux.weave.works", "argoproj.io"} {
			if bytes.HasSuffix(value, []byte(group)) && bytes.HasPrefix(bytes.TrimLeft(value, `"' `), []byte(":")) {
				return true
			}
		}
	}
	return bytes.Contains(text, []byte("ENC["))
}

// MayBePatch reports whether a file stands where a kustomization could use it as a base or a patch.
func MayBePatch(name string) bool { return repo.NearKustomization(name) }

// Check judges all of the input. A release that cannot be checked is a f, not an error.
func Check(ctx context.Context, in Input, opts check.Options) (*Output, error) {
	scanned, err := repo.Scan(ctx, in.Manifests, in.Kustomizations)
	if err != nil {
		return nil, err
	}
	releases := release.All(scanned, release.Options{Namespace: opts.Namespace, APIVersions: in.APIVersions, Whole: in.Whole})
	charts, err := newCharts(scanned, in, releases)
	if err != nil {
		return nil, err
	}
	checks, err := checkAll(ctx, releases, charts, in.Progress, opts)
	if err != nil {
		return nil, err
	}
	offerPatches(checks, opts)

	outcomes := make([]*values.Outcome, len(checks))
	own := &finding.Result{Findings: slices.Concat(scanned.Findings, unfetchedNote(checks))}
	for i, c := range checks {
		outcomes[i], own.Findings = c.outcome, append(own.Findings, c.findings...)
	}
	result := values.Combine(outcomes...)
	plain, err := checkPlain(scanned, opts)
	if err != nil {
		return nil, err
	}
	// The release that a chart was given for may stand in a file that does not parse.
	if charts.unmatched != nil && !slices.ContainsFunc(plain.Findings, func(f finding.Finding) bool { return f.Class == finding.Unreadable }) {
		return nil, charts.unmatched
	}
	// The check of a release's values has a better word for an unquoted {{ }} in them.
	plain.Findings = slices.DeleteFunc(plain.Findings, func(f finding.Finding) bool {
		return f.Class == finding.Unreadable && slices.ContainsFunc(result.Findings, func(explained finding.Finding) bool {
			return explained.Class == finding.Unreadable && explained.Severity == finding.Error && explained.File == f.File && explained.Line == f.Line
		})
	})
	result.Add(plain, own)
	return &Output{result, func(path string) bool { return scanned.Claimed(path) || charts.covers(path) }}, nil
}

func checkAll(ctx context.Context, releases []*release.Release, charts *charts, progress func(done, total int), opts check.Options) ([]*releaseCheck, error) {
	checks := make([]*releaseCheck, len(releases))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	var counting sync.Mutex
	done := 0
	charts.prefetch(ctx, releases)
	for i, r := range releases {
		group.Go(func() error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			checks[i] = checkRelease(ctx, r, charts, opts)
			counting.Lock()
			defer counting.Unlock()
			if done++; progress != nil {
				progress(done, len(releases))
			}
			return nil
		})
	}
	return checks, errors.Join(group.Wait(), ctx.Err())
}

// Rules lists those about releases and repositories.
func Rules() []finding.Rule {
	return []finding.Rule{release.MissingValuesRule(), uncheckedReleaseRule(), repo.BrokenKustomizationRule(), repo.PartialCheckRule()}
}
