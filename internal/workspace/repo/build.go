package repo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/workspace/files"
	"github.com/helm-affinity/helm-affinity/internal/workspace/kustomize"
)

// folder is something to build.
type folder struct {
	dir string
	// kustomization is nil if the folder has none, and then resources lists its content.
	kustomization *files.File
	resources     []string
	// flux is the Flux Kustomization that deploys the folder with an overlay, if any.
	flux    *Object
	overlay kustomize.Overlay
	// owner is where to report a failure.
	owner Origin
}

// build runs Kustomize on a folder, and reports whether that worked.
func (s *scanner) build(f folder, trail []string) bool {
	if f.owner.Document == nil {
		return false
	}
	// Clusters that give a folder the same spec share its build. An edit may change that spec, so a Build is known by its owner.
	key, owner := f.dir+"\x00", ""
	if f.flux != nil {
		key, owner = key+string(manifest.JSON(manifest.Get(f.flux.Node, "spec"))), fmt.Sprint(f.flux.Object, trail)
	}
	objects, done := s.builds[key]
	if !done {
		parts := s.partsOf(f)
		objects = s.runBuild(f, parts)
		s.builds[key] = objects
		all, hasPatches := parts.files()
		s.Builds = append(s.Builds, Build{f.dir + owner, f.owner.Document.Owner.Name, append(all, f.owner.Document.Owner), hasPatches, objects})
	}
	s.built[f.dir+owner] = objects
	if s.isNew(key) {
		for _, object := range objects {
			s.meet(object, trail)
		}
	}
	return objects != nil
}

// runBuild gives nil if the build fails.
func (s *scanner) runBuild(f folder, parts *parts) []*Object {
	request := kustomize.Request{Dir: f.dir, Overlay: f.overlay, Tree: s.Tree, From: f.owner.Document.Owner}
	if f.kustomization == nil {
		request.Resources = relativeTo(f.dir, f.resources)
	}
	output, err := kustomize.Build(request)
	for _, omission := range output.Omissions {
		s.reportOmission(omission, f.owner)
	}
	if err != nil {
		s.reportBroken(f.owner, err, len(output.Omissions) > 0)
		return nil
	}
	for _, file := range output.Read {
		s.uses[file] = claimed
	}
	objects := []*Object{}
	for _, resource := range output.Resources {
		object := parts.trace(resource.Node, s.Known(resource.File), f.owner)
		object.Partial = len(output.Omissions) > 0
		objects = append(objects, object)
	}
	return objects
}

func relativeTo(dir string, paths []string) []string {
	relative := make([]string, len(paths))
	for i, path := range paths {
		relative[i] = "." + filepath.ToSlash(strings.TrimPrefix(path, dir))
	}
	return relative
}

func (s *scanner) reportOmission(omission kustomize.Omission, at Origin) {
	if file := s.Known(omission.File); file != nil && manifest.Get(rootOf(file), omission.Field) != nil {
		at = Origin{Document: file.First(), Path: manifest.Keys(omission.Field)}
	}
	s.report(files.PartialCheckRule(), at, finding.Finding{
		Message: fmt.Sprintf("an entry of %s needs the network or another program, and was left out of the build", omission.Field),
		Advice:  "To check it too, pipe `kustomize build` into `helm affinity check -`.",
	})
}

func (s *scanner) reportBroken(at Origin, err error, partial bool) {
	rule, f := BrokenKustomizationRule(), finding.Finding{
		Message: "Kustomize cannot build this: " + err.Error(),
		Effect:  "Nothing of this folder is deployed. Its files were checked one by one, without their patches.",
	}
	if partial {
		rule = files.PartialCheckRule()
		f.Effect = "The cause may be what was left out. The files were checked one by one, without their patches."
	}
	s.report(rule, at, f)
}

// trace finds where a built object was written, given the file that Kustomize names as its origin.
func (p *parts) trace(node *manifest.Node, file *files.File, fallback Origin) *Object {
	object := newObject(node, Origin{Document: fallback.Document})
	if file == nil || file.First() == nil {
		return object
	}
	writtenName := object.Name
	if written := p.writtenAs(object, file); written != nil {
		object.Origins, writtenName = written.Origins[:1:1], written.Name
	} else {
		object.Origins, object.inputs = []Origin{wholeOf(file)}, slices.Concat(p.inputsOf[file], p.inputs)
	}
	for _, patch := range p.patches[file] {
		if patch.appliesTo(object, writtenName) {
			for _, origin := range patch.origins {
				origin.Under = landing(origin, node)
				object.Origins = append(object.Origins, origin)
			}
		}
	}
	return object
}

// landing gives the path at which a patch's value stands in the built object. An item may have been appended, with "-", or moved on.
func landing(origin Origin, built *manifest.Node) manifest.Path {
	if len(origin.Under) == 0 {
		return nil
	}
	_, list := manifest.At(built, origin.Under.Parent())
	if manifest.IsEmpty(list) || manifest.TypeOf(list) != manifest.List {
		return origin.Under
	}
	likely := len(manifest.Items(list)) - 1
	if last := origin.Under[len(origin.Under)-1]; last.IsIndex() {
		likely = last.Index
	}
	return origin.Under.Parent().Index(indexOf(origin.Node, list, likely))
}

// writtenAs picks the object of a file that a built one comes from. Its name may have gained a prefix or a suffix.
func (p *parts) writtenAs(object *Object, file *files.File) *Object {
	if p.written[file] == nil {
		p.written[file] = objectsIn(file, func(string) bool { return true })
	}
	var best *Object
	bestScore := 0
	for _, written := range p.written[file] {
		if written.Kind != object.Kind {
			continue
		}
		score := 1
		if strings.Contains(object.Name, written.Name) {
			score += 2 * len(written.Name)
		}
		if written.Namespace == object.Namespace {
			score++
		}
		if score > bestScore {
			best, bestScore = written, score
		}
	}
	return best
}

// BrokenKustomizationRule is reported while a repository is read.
func BrokenKustomizationRule() finding.Rule {
	const kustomization = `apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
  - name: web
`
	return finding.Rule{
		ID:          "broken-kustomization",
		Severity:    finding.Warning,
		Summary:     "Kustomize cannot build a folder",
		Explanation: "The files that the folder lists are then checked one by one, without their patches.",
		Faulty:      kustomization + "    literal: [replicas=3]\n",
		Repaired:    kustomization + "    literals: [replicas=3]\n",
	}
}
