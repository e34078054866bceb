package workspace

import (
	"context"
	"fmt"
	"slices"
	"strconv"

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
		for _, r := range slices.Concat(flux.Releases(w.Repo, object, opts), argo.Releases(w.Repo, object, opts)) {
			key := fmt.Sprint(object.Deployer(), object.File().Name, object.Object, r.Chart.At)
			seen[key]++
			key += strconv.Itoa(seen[key])
			w.declared[key], w.keys[r] = r, key
			if document := object.Origins[0].Document; !slices.ContainsFunc(alike[document], r.Equals) {
				alike[document], w.Releases = append(alike[document], r), append(w.Releases, r)
			}
		}
	}
	return nil
}
