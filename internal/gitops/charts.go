package gitops

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/gitops/release"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
)

// charts loads each chart once, however many releases use it.
type charts struct {
	repo    *repo.Repo
	fetcher *Fetcher
	// named holds the user's own charts, by the name that releases know them by.
	named map[string]*render.Chart
	// unmatched is set if one of those serves no release.
	unmatched error
	// unknown counts the releases whose chart has no known source.
	unknown int

	mutex sync.Mutex
	// loaders are keyed by real path, or by cacheKey.
	loaders map[string]func() (*render.Chart, error)
}

func newCharts(r *repo.Repo, in Input, releases []*release.Release) (*charts, error) {
	c := &charts{repo: r, fetcher: in.Fetcher, named: map[string]*render.Chart{}, loaders: map[string]func() (*render.Chart, error){}}
	var wanted []string
	for _, r := range releases {
		wanted = append(wanted, r.Chart.Name)
		if r.Chart.Unknown != "" {
			c.unknown++
		}
	}
	slices.Sort(wanted)
	wanted = slices.Compact(wanted)
	for _, location := range in.Charts {
		chart, err := c.once(r.RealPath(location), func() (*render.Chart, error) { return render.Load(location) })
		if err != nil {
			return nil, err
		}
		switch folder := filepath.Base(r.RealPath(location)); {
		case len(in.Charts) == 1 && len(wanted) == 1:
			c.named[wanted[0]] = chart
		case slices.Contains(wanted, chart.Name()):
			c.named[chart.Name()] = chart
		case slices.Contains(wanted, folder):
			c.named[folder] = chart
		default:
			c.unmatched = fmt.Errorf("--chart %s: no HelmRelease or Application among the targets uses a chart named %s", location, chart.Name())
		}
	}
	return c, nil
}

func (c *charts) once(key string, load func() (*render.Chart, error)) (*render.Chart, error) {
	c.mutex.Lock()
	if c.loaders[key] == nil {
		c.loaders[key] = sync.OnceValues(load)
	}
	loader := c.loaders[key]
	c.mutex.Unlock()
	return loader()
}

func (c *charts) given(r *release.Release) *render.Chart { return c.named[r.Chart.Name] }

func (c *charts) local(dir string) (*render.Chart, error) {
	return c.once(dir, func() (*render.Chart, error) { return render.Load(c.repo.NameOf(dir)) })
}

func (c *charts) remote(ctx context.Context, ref render.Reference) (*render.Chart, error) {
	return c.once(cacheKey(ref), func() (*render.Chart, error) { return c.fetcher.load(ctx, ref) })
}

// prefetch starts the downloads, which wait for the network and so can outnumber the processors.
// The check of each release waits for its own, and reports its failure.
func (c *charts) prefetch(ctx context.Context, releases []*release.Release) {
	if c.fetcher == nil {
		return
	}
	go func() {
		const downloads = 8
		var group errgroup.Group
		group.SetLimit(downloads)
		started := map[string]bool{}
		for _, r := range releases {
			if key := cacheKey(r.Chart.Remote); r.Chart.Remote.Chart != "" && c.given(r) == nil && !started[key] {
				started[key] = true
				group.Go(func() error {
					_, _ = c.remote(ctx, r.Chart.Remote)
					return nil
				})
			}
		}
	}()
}

func (c *charts) covers(path string) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.loaders[c.repo.RealPath(path)] != nil
}
