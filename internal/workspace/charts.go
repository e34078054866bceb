package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/workspace/release"
)

type loader = func(context.Context) (*render.Chart, error)

// chart gives a chart among the targets. With no real path, or with a repository to pull from, its name is a reference.
func (o *opener) chart(name, dir string) release.Chart {
	o.WillRender()
	if dir != "" && o.Pull.Repo == "" {
		return release.Chart{Name: name, Dir: dir, IsFolder: o.Tree.IsDir(dir), Load: o.local(name)}
	}
	ref := o.Pull
	ref.Chart = name
	return release.Chart{Name: ref.String(), Remote: ref, Load: func(ctx context.Context) (*render.Chart, error) {
		archive, err := render.Pull(ctx, o.Helm, ref)
		if err != nil {
			return nil, err
		}
		return loadPulled(archive, ref.String())
	}}
}

// addChart adds Request.Chart.
func (o *opener) addChart() {
	var dir string
	if o.Tree.Exists(o.Tree.Real(o.Chart)) {
		dir = o.Tree.Real(o.Chart)
	}
	chart := o.chart(o.Chart, dir)
	if load := chart.Load; o.Defaults != nil {
		chart.Load = func(ctx context.Context) (*render.Chart, error) {
			loaded, err := load(ctx)
			if err != nil {
				return nil, err
			}
			return loaded.WithDefaults(o.Defaults)
		}
	}
	o.namedCharts = append(o.namedCharts, chart)
}

func (o *opener) local(name string) loader {
	return func(context.Context) (*render.Chart, error) { return o.Tree.LoadChart(name) }
}

// once gives the loader that all releases of a chart share.
func (o *opener) once(key string, load loader) loader {
	if o.loaders[key] == nil {
		o.WillRender()
		var once sync.Once
		var chart *render.Chart
		var err error
		o.loaders[key] = func(ctx context.Context) (*render.Chart, error) {
			once.Do(func() { chart, err = load(ctx) })
			return chart, err
		}
	}
	return o.loaders[key]
}

// supplyCharts gives each declared release its chart: the one that the user gave, the one in the repository, or a download.
func (o *opener) supplyCharts(ctx context.Context) error {
	given, err := o.givenCharts(ctx)
	if err != nil {
		return err
	}
	var downloads []loader
	for _, r := range o.Releases {
		switch c := &r.Chart; {
		case given[c.Name] != nil:
			c.Load = given[c.Name]
		case c.Unknown != "":
		case c.Dir != "":
			c.Load = o.once(c.Dir, o.local(o.Tree.NameOf(c.Dir)))
		case o.Fetches:
			key := cacheKey(c.Remote)
			isNew := o.loaders[key] == nil
			c.Load = o.once(key, func(ctx context.Context) (*render.Chart, error) { return o.fetch(ctx, c.Remote) })
			if isNew {
				downloads = append(downloads, c.Load)
			}
		}
	}
	go prefetch(ctx, downloads)
	return nil
}

// givenCharts gives those of the request, by the name that releases know them by.
func (o *opener) givenCharts(ctx context.Context) (map[string]loader, error) {
	given, wanted := map[string]loader{}, map[string]bool{}
	for _, r := range o.Releases {
		wanted[r.Chart.Name] = true
	}
	for _, name := range o.Charts {
		dir := o.Tree.Real(name)
		load := o.once(dir, o.local(name))
		switch chart, err := load(ctx); {
		case err != nil:
			return nil, err
		case len(o.Charts) == 1 && len(wanted) == 1:
			given[o.Releases[0].Chart.Name] = load
		case wanted[chart.Name()]:
			given[chart.Name()] = load
		case wanted[filepath.Base(dir)]:
			given[filepath.Base(dir)] = load
		default:
			o.UnusedChart = fmt.Errorf("--chart %s: no HelmRelease or Application among the targets uses a chart named %s", name, chart.Name())
		}
	}
	return given, nil
}
