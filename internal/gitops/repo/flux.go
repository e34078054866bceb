package repo

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/gitops/kustomize"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

func isFluxKustomization(o *Object) bool {
	return o.Kind == "Kustomization" && o.Group() == "kustomize.toolkit.fluxcd.io"
}

// targetOf gives the folder of this repository that a Flux Kustomization deploys.
func (r *Repo) targetOf(k *Object) (string, bool) {
	dir, ok := r.InSource(k, manifest.Get(k.Node, "spec", "sourceRef"), k.Text("spec", "path"))
	return dir, ok && isDir(dir)
}

// follow visits what a Flux Kustomization deploys.
func (s *scanner) follow(k *Object) {
	at := k.Written(manifest.Keys("spec", "path"))
	dir, ok := s.targetOf(k)
	if !ok || !exists(k.File().Path) { // What was piped in must not lead to files, which a fix would change.
		s.report(PartialCheckRule(), at, finding.Finding{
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
	f := folder{dir: dir, flux: k, overlay: overlayOf(k, dir), owner: at}
	paths := []string{dir}
	if file, err := s.kustomizationIn(dir, k.File()); err == nil {
		f.kustomization = file
	} else {
		paths = slices.DeleteFunc(generatedList(dir), func(path string) bool { return !s.holdsObjects(path, k.File()) })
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

// holdsObjects tells folders and manifests from other YAML, which .sourceignore usually hides from Flux.
func (s *scanner) holdsObjects(path string, from *File) bool {
	if isDir(path) {
		return true
	}
	file, err := s.Open(path, from)
	return err == nil && slices.ContainsFunc(file.documents, func(d *Document) bool {
		_, usual := d.WrittenKind()
		return usual || manifest.Get(d.Root(), "kind") != nil
	})
}

func overlayOf(k *Object, dir string) kustomize.Overlay {
	overlay := kustomize.Overlay{
		Namespace:  k.Text("spec", "targetNamespace"),
		NamePrefix: k.Text("spec", "namePrefix"),
		NameSuffix: k.Text("spec", "nameSuffix"),
		Patches:    kustomize.FluxPatches(manifest.Get(k.Node, "spec")),
	}
	for _, item := range manifest.Items(manifest.Get(k.Node, "spec", "components")) {
		if name := manifest.Text(item); k.Text("spec", "ignoreMissingComponents") != "true" || isDir(filepath.Join(dir, name)) {
			overlay.Components = append(overlay.Components, name)
		}
	}
	return overlay
}
