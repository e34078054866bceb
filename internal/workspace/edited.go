package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/workspace/release"
)

// Edited is a workspace as it would be if some files had other contents.
type Edited struct {
	// Workspace holds the builds and the declared releases.
	*Workspace
	original *Workspace
	contents map[string][]byte
	// Defaults names those of the files that are the values.yaml of a chart.
	Defaults []string
}

// With takes the contents by name.
func (w *Workspace) With(ctx context.Context, contents map[string][]byte) (_ *Edited, err error) {
	e := &Edited{Workspace: &Workspace{Tree: w.Tree.With(contents)}, original: w, contents: contents}
	for name := range contents {
		if filepath.Base(name) == "values.yaml" && w.Tree.IsChart(w.Tree.Real(filepath.Dir(name))) {
			e.Defaults = append(e.Defaults, name)
		}
	}
	if w.reopen != nil {
		e.Workspace, err = w.reopen(ctx, e.Tree)
	}
	return e, err
}

// Counterpart gives what becomes of a release of the original workspace, or nil if it is gone.
func (e *Edited) Counterpart(r *release.Release) *release.Release {
	now := *r
	if r.Origin != release.Declared {
		now.Values = slices.Clone(r.Values)
		for i, values := range now.Values {
			if data, edited := e.contents[values.FileName()]; edited {
				now.Values[i].Source = layer.File(values.FileName(), data)
			}
		}
	} else if declared := e.declared[e.original.keys[r]]; declared != nil {
		now.Object, now.Values, now.PostRenderers = declared.Object, declared.Values, declared.PostRenderers
	} else {
		return nil
	}
	if len(e.Defaults) > 0 && r.Chart.Dir != "" && r.Chart.Load != nil {
		now.Chart.Load = func(context.Context) (*render.Chart, error) { return e.Tree.LoadChart(e.Tree.NameOf(r.Chart.Dir)) }
	}
	return &now
}

// Variants gives a chart's release with each of the other values files that lie in its folder, such as values-prod.yaml.
// Nothing says that they are installed, but that is what they are there for.
func (w *Workspace) Variants(r *release.Release) (variants []*release.Release) {
	isCI := func(name, _ string) bool { return filepath.Base(name) == "ci" }
	// A file that cannot be read is no deployment that could be judged.
	_ = w.Tree.Walk(w.Tree.NameOf(r.Chart.Dir), isCI, func(name, path string) error {
		if base := filepath.Base(name); base == "values.yaml" || !strings.Contains(base, "values") || filepath.Ext(base) == ".json" {
			return nil
		}
		data, err := w.Tree.ReadFile(path)
		if err == nil {
			variant := *r
			variant.Values = []release.Values{{Source: layer.File(name, data)}}
			variants = append(variants, &variant)
		}
		return err
	})
	return variants
}
