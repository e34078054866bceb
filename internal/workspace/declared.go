package workspace

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
	"github.com/helm-affinity/helm-affinity/internal/workspace/argo"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
	"github.com/helm-affinity/helm-affinity/internal/workspace/flux"
	"github.com/helm-affinity/helm-affinity/internal/workspace/release"
	"github.com/helm-affinity/helm-affinity/internal/workspace/repo"
)

// scan reads the builds and the declared releases. One that several clusters install with the same values stands once.
func (w *Workspace) scan(ctx context.Context, manifests, kustomizations []*files.File, named []string, opts release.Options) (err error) {
	if w.Repo, err = repo.Scan(ctx, w.Tree, manifests, kustomizations, named); err != nil {
		return err
	}
	w.declared, w.keys = map[string]*release.Release{}, map[*release.Release]string{}
	alike, seen := map[*files.Document][]*release.Release{}, map[string]int{}
	for _, object := range w.Repo.Objects {
		for _, r := range w.releasesOf(object, opts) {
			key := fmt.Sprint(object.Deployer(), object.File().Name, object.Object, r.Chart.At)
			seen[key]++
			key += strconv.Itoa(seen[key])
			w.declared[key], w.keys[r] = r, key
			if document := object.Origins[0].Document; !slices.ContainsFunc(alike[document], r.Equals) {
				alike[document], w.Releases = append(alike[document], r), append(w.Releases, r)
			}
		}
	}
	for _, r := range w.Releases {
		if siblings := alike[r.Object.Origins[0].Document]; siblings[0] == r {
			w.addReplacedBase(siblings, opts)
		}
	}
	return nil
}

func (w *Workspace) releasesOf(object *repo.Object, opts release.Options) []*release.Release {
	return slices.Concat(flux.Releases(w.Repo, object, opts), argo.Releases(w.Repo, object, opts))
}

// addReplacedBase adds the base of some releases, if it has a scheduling value that each of them replaces.
func (w *Workspace) addReplacedBase(overlays []*release.Release, opts release.Options) {
	base := overlays[0].Object.Unpatched()
	if base == nil {
		return
	}
	var replaced []manifest.Path
	for _, s := range setting.Find(base.Node) {
		if !slices.ContainsFunc(overlays, func(r *release.Release) bool {
			_, built := manifest.At(r.Object.Node, s.Path)
			return manifest.TypeOf(built) == manifest.TypeOf(s.Node) && setting.Holds(built, s.Node)
		}) {
			replaced = append(replaced, s.Path)
		}
	}
	if len(replaced) == 0 {
		return
	}
	for _, r := range w.releasesOf(base, opts) {
		r.Replaced, w.Releases = replaced, append(w.Releases, r)
	}
}
