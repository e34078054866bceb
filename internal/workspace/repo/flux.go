package repo

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
	"github.com/helm-affinity/helm-affinity/internal/workspace/kustomize"
)

func isFluxKustomization(o *Object) bool {
	return o.Kind == "Kustomization" && o.Group() == "kustomize.toolkit.fluxcd.io"
}

// targetOf gives the folder of this repository that a Flux Kustomization deploys.
func (r *Repo) targetOf(k *Object) (string, bool) {
	dir, err := r.InSource(k, manifest.Get(k.Node, "spec", "sourceRef"), k.Text("spec", "path"))
	return dir, err == nil && r.IsDir(dir)
}

// follow visits what a Flux Kustomization deploys.
func (s *scanner) follow(k *Object) {
	at := k.Written(manifest.Keys("spec", "path"))
	dir, ok := s.targetOf(k)
	if !ok || k.File().Piped { // What was piped in must not lead to files, which a fix would change.
		s.report(files.PartialCheckRule(), at, finding.Finding{
			Object: k.Object, Origin: finding.Origin{Ignored: finding.IgnoredBy(k.Node)},
			Message: fmt.Sprintf("what %s deploys was not checked, since it is not among these files or in their repository", k.Object),
		})
		return
	}
	// A folder that deploys itself may patch its own Kustomization anew in every round.
	if !s.isNew(fmt.Sprint(k.Object, "\x00", k.File().Path, "\x00", dir, "\x00", k.Text("spec", "targetNamespace"))) {
		return
	}
	trail := append(slices.Clip(k.trail), k.Namespace+"/"+k.Name)
	f := folder{dir: dir, flux: k, overlay: s.overlayOf(k, dir), owner: at}
	paths := []string{dir}
	if file, err := s.kustomizationIn(dir, k.File()); err == nil {
		f.kustomization = file
	} else {
		paths = s.generatedList(dir, k.File())
		f.resources = paths
	}
	visit := func() {
		for _, path := range paths {
			if err := s.visitPath(path, k.File(), trail); err != nil && !s.unbuilt {
				s.reportBroken(at, err, false)
			}
		}
	}
	if f.overlay.IsZero() {
		visit()
	} else if !s.build(f, trail) {
		s.withoutBuild(visit)
	}
}

// generatedList gives what Flux lists for a folder that has no kustomization: manifests, and folders that have one.
func (s *scanner) generatedList(dir string, from *files.File) []string {
	paths := []string{}
	enter := func(path, _ string) bool {
		isChart, isBase := s.IsChart(path), s.KustomizationIn(path) != ""
		if isBase && !isChart {
			paths = append(paths, path)
		}
		return !isBase && !isChart
	}
	_ = s.Walk(dir, enter, func(path, _ string) error { // What cannot be read is left out.
		if extension := filepath.Ext(path); extension != ".yaml" && extension != ".yml" {
			return nil
		}
		file, err := s.Open(path, from)
		if err == nil && slices.ContainsFunc(file.Documents, isObject) {
			paths = append(paths, path)
		}
		return err
	})
	return paths
}

// isObject tells manifests from other YAML, which .sourceignore usually hides from Flux.
func isObject(d *files.Document) bool {
	_, usual := d.WrittenKind()
	return usual || manifest.Get(d.Root(), "kind") != nil
}

func (r *Repo) overlayOf(k *Object, dir string) kustomize.Overlay {
	overlay := kustomize.Overlay{
		Namespace:  k.Text("spec", "targetNamespace"),
		NamePrefix: k.Text("spec", "namePrefix"),
		NameSuffix: k.Text("spec", "nameSuffix"),
		Patches:    kustomize.FluxPatches(manifest.Get(k.Node, "spec")),
	}
	for _, item := range manifest.Items(manifest.Get(k.Node, "spec", "components")) {
		if name := manifest.Text(item); k.Text("spec", "ignoreMissingComponents") != "true" || r.IsDir(filepath.Join(dir, name)) {
			overlay.Components = append(overlay.Components, name)
		}
	}
	return overlay
}
