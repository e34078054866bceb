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

	"github.com/helm-affinity/helm-affinity/internal/chartcheck"
	"github.com/helm-affinity/helm-affinity/internal/gitops/release"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/rules"
)

// Input is what to check.
type Input struct {
	Manifests, Kustomizations []rules.Source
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
	*rules.Result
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

// Check judges all of the input. A release that cannot be checked is a finding, not an error.
func Check(ctx context.Context, in Input, opts rules.Options) (*Output, error) {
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

	outcomes := make([]*chartcheck.Outcome, len(checks))
	own := judged(slices.Concat(scanned.Findings, unfetchedNote(checks)), opts.Policy)
	for i, c := range checks {
		outcomes[i], own = c.outcome, append(own, judged(c.findings, c.policy)...)
	}
	result, releaseErr := chartcheck.Combine(outcomes...)
	plain, plainErr := checkPlain(scanned, opts)
	if err := errors.Join(releaseErr, plainErr); err != nil {
		return nil, err
	}
	// The release that a chart was given for may stand in a file that does not parse.
	if charts.unmatched != nil && !slices.ContainsFunc(plain.Findings, func(f rules.Finding) bool { return f.Rule == "invalid-yaml" }) {
		return nil, charts.unmatched
	}
	plain.Findings = slices.DeleteFunc(plain.Findings, func(f rules.Finding) bool {
		return f.Rule == "invalid-yaml" && slices.ContainsFunc(result.Findings, func(explained rules.Finding) bool {
			return explained.Rule == "unquoted-template" && explained.Severity == rules.Error && explained.File == f.File && explained.Line == f.Line
		})
	})
	result.Merge(plain, &rules.Result{Findings: own})
	result.Findings = distinct(result.Findings)
	return &Output{result, func(path string) bool { return scanned.Claimed(path) || charts.covers(path) }}, nil
}

func checkAll(ctx context.Context, releases []*release.Release, charts *charts, progress func(done, total int), opts rules.Options) ([]*check, error) {
	checks := make([]*check, len(releases))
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

func judged(findings []rules.Finding, policy rules.Policy) []rules.Finding {
	var kept []rules.Finding
	for _, finding := range findings {
		if finding, ok := policy.Judge(finding); ok {
			kept = append(kept, finding)
		}
	}
	return kept
}

// distinct keeps one of the findings that several overlays or clusters have in common.
func distinct(findings []rules.Finding) []rules.Finding {
	type identity struct {
		file, rule, message, path string
		line, column              int
	}
	seen := map[identity]bool{}
	return slices.DeleteFunc(findings, func(f rules.Finding) bool {
		id := identity{f.File, f.Rule, f.Message, f.Path, f.Line, f.Column}
		repeated := seen[id]
		seen[id] = true
		return repeated
	})
}
