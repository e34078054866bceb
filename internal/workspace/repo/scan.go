package repo

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
	"github.com/helm-affinity/helm-affinity/internal/workspace/kustomize"
)

// scanner walks from each start to all that it deploys.
type scanner struct {
	*Repo
	// visited holds the files and builds met from the current start.
	visited map[string]bool
	// pending are the Flux Kustomizations yet to follow.
	pending []*Object
	// unbuilt is set while the content of a failed build is visited.
	unbuilt bool
}

func (s *scanner) scan(ctx context.Context, start *start) error {
	s.visited = map[string]bool{}
	trail := []string{start.dir}
	if start.kustomization != nil && (s.uses[start.kustomization] == unused || start.isBaseToo) {
		s.visitKustomization(start.kustomization, trail)
	}
	for _, file := range start.files {
		if s.uses[file] == unused {
			s.Unbuilt[file] = NearKustomization(s.Tree, file)
			s.visitFile(file, trail, false)
		}
	}
	for len(s.pending) > 0 && ctx.Err() == nil {
		next := s.pending[0]
		s.pending = s.pending[1:]
		s.follow(next)
	}
	return ctx.Err()
}

// NearKustomization reports whether a file has a kustomization in its folder or the one above.
func NearKustomization(tree *files.Tree, file *files.File) bool {
	dir := filepath.Dir(file.Path)
	return !file.Piped && (tree.KustomizationIn(dir) != "" || tree.KustomizationIn(filepath.Dir(dir)) != "")
}

func (s *scanner) isNew(key string) bool {
	isNew := !s.visited[key]
	s.visited[key] = true
	return isNew
}

func (s *scanner) visitFile(file *files.File, trail []string, kustomized bool) {
	if !s.isNew(file.Path) {
		return
	}
	s.deployed[file] = s.deployed[file] || kustomized && !s.unbuilt
	s.uses[file], s.Unbuilt[file] = max(s.uses[file], applied), !s.deployed[file] && (s.Unbuilt[file] || s.unbuilt)
	for _, object := range objectsIn(file, isIndexed) {
		object.Partial = s.unbuilt
		if kustomized {
			object.Node = kustomize.Unchanged(object.Node)
		}
		s.meet(object, trail)
	}
}

// visitKustomization builds a folder. Most kustomizations only list resources, and walking those
// spares the library's time, which grows with the square of their number.
func (s *scanner) visitKustomization(file *files.File, trail []string) {
	if !s.isNew(file.Path) {
		return
	}
	s.uses[file] = claimed
	if file.Text != nil && kustomize.OnlyLists(file.Text.Text) {
		s.visitListed(file, trail)
	} else if !s.build(folder{dir: filepath.Dir(file.Path), kustomization: file, owner: wholeOf(file)}, trail) {
		s.withoutBuild(func() { s.visitListed(file, trail) })
	}
}

func (s *scanner) withoutBuild(visit func()) {
	defer func(before bool) { s.unbuilt = before }(s.unbuilt)
	s.unbuilt = true
	visit()
}

func (s *scanner) visitListed(kustomization *files.File, trail []string) {
	for _, field := range []string{"resources", "bases"} {
		for i, path := range listed(kustomization, field) {
			if err := s.visitPath(path, kustomization, trail); err != nil && !s.unbuilt {
				s.reportBroken(Origin{Document: kustomization.First(), Path: manifest.Keys(field).Index(i)}, err, false)
			}
		}
	}
}

func (s *scanner) visitPath(path string, from *files.File, trail []string) error {
	if s.IsDir(path) {
		file, err := s.kustomizationIn(path, from)
		if err == nil {
			s.visitKustomization(file, append(slices.Clip(trail), filepath.Dir(file.Path)))
		}
		return err
	}
	file, err := s.Open(path, from)
	if err == nil {
		s.visitFile(file, trail, true)
	}
	return err
}

func (s *scanner) kustomizationIn(dir string, from *files.File) (*files.File, error) {
	return s.Open(cmp.Or(s.KustomizationIn(dir), filepath.Join(dir, "kustomization.yaml")), from)
}

func (s *scanner) meet(object *Object, trail []string) {
	if !isIndexed(object.Kind) {
		return
	}
	met := *object
	met.trail, met.deployer = trail, s.NameOf(trail[0])
	s.index(&met)
	if isUnexpanded(&met) {
		s.unexpanded = append(s.unexpanded, &met)
	}
	if isFluxKustomization(&met) {
		s.pending = append(s.pending, &met)
	}
}

func (s *scanner) index(object *Object) {
	s.Objects = append(s.Objects, object)
	if object.Kind == "ArtifactGenerator" {
		s.generators = append(s.generators, object)
	}
	key := kindAndName{object.Kind, object.Name}
	s.byName[key] = append(s.byName[key], object)
}

func (s *scanner) report(rule finding.Rule, at Origin, f finding.Finding) {
	if at.Document != nil {
		s.Findings = append(s.Findings, at.Place(rule.Finding(f)))
	}
}

func wholeOf(file *files.File) Origin { return Origin{Document: file.First()} }
