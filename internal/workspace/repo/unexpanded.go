package repo

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
)

// sourcesOf gives those of an Argo CD Application.
func sourcesOf(app *Object) []*manifest.Node {
	return append(slices.Clip(manifest.Items(manifest.Get(app.Node, "spec", "sources"))), manifest.Get(app.Node, "spec", "source"))
}

// applicationFolders gives the folders that Argo CD deploys with no patch of its own.
func (s *scanner) applicationFolders(manifests []*files.File) (dirs []string) {
	for _, file := range manifests {
		for _, app := range objectsIn(file, func(kind string) bool { return kind == "Application" }) {
			for _, source := range sourcesOf(app) {
				dir, err := s.InRepository(file, manifest.Text(manifest.Get(source, "repoURL")), manifest.Text(manifest.Get(source, "path")))
				if err == nil && !isUnexpanded(app) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return dirs
}

func isUnexpanded(o *Object) bool {
	return o.Kind == "ApplicationSet" || o.Kind == "ResourceSet" || o.Kind == "Application" && slices.ContainsFunc(sourcesOf(o), func(source *manifest.Node) bool {
		return manifest.Get(source, "kustomize", "patches") != nil || manifest.Get(source, "kustomize", "components") != nil
	})
}

// UnseenUse gives an object that may merge a file with others or patch it, in a way that the scan does not follow; or nil.
// Such an object lists the file among its values, or patches a folder that holds it.
func (r *Repo) UnseenUse(name string) *Object {
	real := filepath.ToSlash(r.Real(name))
	for _, o := range r.unexpanded {
		var isListed, isHeld, patches bool
		manifest.Walk(o.Node, func(n *manifest.Node, at manifest.Path) {
			switch text := path.Clean("/" + manifest.Text(n)); at.LastKey() {
			case "valueFiles":
				isListed = isListed || path.Base(text) == path.Base(real)
			case "path":
				isHeld = isHeld || text != "/" && strings.Contains(real, text+"/")
			case "patches", "components":
				patches = true
			}
		})
		if isListed || isHeld && patches {
			return o
		}
	}
	return nil
}
