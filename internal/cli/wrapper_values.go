package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/config"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/helmcli"
	"github.com/helm-affinity/helm-affinity/internal/pipeline"
	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

// previewFile lies beside the relay until the post-renderer has reported it together with its own findings.
const previewFile = "preview.json"

// preview checks the values that Helm is about to use. If they cannot be checked, it says so and Helm may still run.
func (j *job) preview(ctx context.Context, helm *helmcli.Command, settings config.Config, scratch string) (*pipeline.Preview, error) {
	p, err := j.checkValues(ctx, helm, settings, scratch)
	switch {
	case ctx.Err() != nil || errors.Is(err, helmcli.ErrUsedUp):
		return nil, cmp.Or(ctx.Err(), err)
	case err != nil:
		return pipeline.NoPreview(err, j.options.Policy, hooksOf(helm)), nil
	default:
		return p, nil
	}
}

func (j *job) checkValues(ctx context.Context, helm *helmcli.Command, settings config.Config, scratch string) (*pipeline.Preview, error) {
	// The post-renderer reads these, and they may be large or answer only once.
	j.flags.cluster = clusterFlags{}
	j.flags.crds = slices.DeleteFunc(j.flags.crds, func(name string) bool { return !j.tree.CanReadAgain(name) })
	if err := j.prepareWith(ctx, settings); err != nil {
		return nil, err
	}
	// Helm follows every link, and a chart without its linked files would be another chart.
	tree := files.OnDisk()
	tree.FollowsAll = true
	request, err := helm.Request(ctx, tree, j.stdin, scratch)
	if err != nil {
		return nil, err
	}
	pool := render.NewPool(ctx, j.limits)
	defer pool.Close()
	request.Namespace, request.WillRender = j.options.Namespace, sync.OnceFunc(pool.Warm)
	w, err := workspace.Open(ctx, tree, request)
	if err != nil {
		return nil, err
	}
	p, err := pipeline.NewPreview(ctx, w, pipeline.Options{Options: j.options, Pool: pool}, hooksOf(helm))
	if err == nil {
		p.Sources = helmcli.Sources(request.Values)
	}
	return p, err
}

func hooksOf(helm *helmcli.Command) pipeline.Hooks {
	return pipeline.Hooks{Seen: helm.Version == render.Helm4, Skipped: helm.SkipsHooks(), TestsSkipped: helm.SkipsTests()}
}

func leavePreview(p *pipeline.Preview, scratch string) error {
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(scratch, previewFile), text, 0o600)
}

// takePreview gives nil if there is none, or if it has been taken.
func takePreview(relay string) (*pipeline.Preview, error) {
	if relay == "" {
		return nil, nil
	}
	path := filepath.Join(filepath.Dir(relay), previewFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	p := new(pipeline.Preview)
	return p, cmp.Or(err, json.Unmarshal(text, p), os.Remove(path))
}

// previewAlone reports a preview to which no manifests came.
func (j *job) previewAlone(p *pipeline.Preview) report.Report {
	r := j.previewReport(p, p.Alone())
	r.Values.NoManifests = true
	return r
}

// previewReport is newReport for a result that holds a preview.
func (j *job) previewReport(p *pipeline.Preview, result *finding.Result) report.Report {
	r := j.newReport(result)
	r.Values = &report.Values{Sources: p.Sources, Unchecked: p.Unchecked}
	return r
}
