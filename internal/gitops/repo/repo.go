// Package repo finds the objects that a GitOps repository sends to its clusters, and where each was written.
// It builds kustomizations and follows Flux Kustomizations, and knows nothing of Helm.
package repo

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Repo is the outcome of a scan.
type Repo struct {
	// Objects are the releases and what they can refer to. One that several clusters share stands once for each.
	Objects []*Object
	// Built are the objects of every kind that came out of Kustomize.
	Built []*Object
	// Findings say what could not be built or followed.
	Findings []finding.Finding

	files         map[string]*File
	byName        map[kindAndName][]*Object
	generators    []*Object
	gitRoots      map[string]string
	workDir       string
	absoluteNames bool
}

type kindAndName struct{ kind, name string }

// Scan reads manifests and kustomization files, and all that they lead to.
func Scan(ctx context.Context, manifests, kustomizations []check.Input) (*Repo, error) {
	workDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	r := &Repo{files: map[string]*File{}, byName: map[kindAndName][]*Object{}, gitRoots: map[string]string{}}
	r.workDir = r.RealPath(workDir)
	s := &scanner{Repo: r, builds: map[string][]*Object{}}
	for _, start := range s.starts(r.add(manifests), r.add(kustomizations)) {
		if err := s.scan(ctx, start); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Repo) add(sources []check.Input) []*File {
	files := make([]*File, len(sources))
	for i, source := range sources {
		r.absoluteNames = r.absoluteNames || filepath.IsAbs(source.Name)
		files[i] = newFile(source.Name, r.RealPath(source.Name), source.Data)
		r.files[files[i].Path] = files[i]
	}
	return files
}

// RealPath gives the one name that all paths to a file share.
func (r *Repo) RealPath(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(r.workDir, name)
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		return resolved
	}
	return name
}

// Applied gives the files whose objects reach the cluster as they are written, by name.
func (r *Repo) Applied() []*File {
	files := slices.DeleteFunc(slices.Collect(maps.Values(r.files)), func(f *File) bool { return f.use != applied })
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Name, b.Name) })
	return files
}

// File gives the file with a name, if it was read.
func (r *Repo) File(name string) *File { return r.files[r.RealPath(name)] }

// Claimed reports whether the file with a name goes into a Kustomize build or into a release's values.
func (r *Repo) Claimed(name string) bool {
	file := r.File(name)
	return file != nil && file.use == claimed
}

// Find gives the object that another refers to, or nil. Clusters and overlays repeat names, so it takes the one
// that the scan met nearest to the other. It is not sure if several with different content are equally near.
func (r *Repo) Find(from *Object, kind, namespace, name string) (found *Object, sure bool) {
	var best nearness
	for _, candidate := range r.byName[kindAndName{kind, name}] {
		// An object with no namespace gets one from whatever applies it.
		if candidate.Namespace != namespace && candidate.Namespace != "" && namespace != "" {
			continue
		}
		near := nearnessOf(from, candidate, namespace)
		switch order := slices.Compare(near[:], best[:]); {
		case found == nil || order > 0:
			found, best, sure = candidate, near, true
		case order == 0 && sure && !manifest.Equal(found.Node, candidate.Node):
			sure = false
		}
	}
	return found, sure
}

// nearness counts shared steps of the trail, an equal namespace, and shared folders of the file's path.
type nearness [3]int

func nearnessOf(from, to *Object, namespace string) nearness {
	near := nearness{sharedSteps(from.trail, to.trail), 0, sharedSteps(from.File().steps, to.File().steps)}
	if to.Namespace == namespace {
		near[1] = 1
	}
	return near
}

func sharedSteps(a, b []string) int {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// Referenced gives the object that a reference with a kind, a name and perhaps a namespace names, or nil.
func (r *Repo) Referenced(from *Object, reference *manifest.Node) *Object {
	field := func(name string) string { return manifest.Text(manifest.Get(reference, name)) }
	if found, sure := r.Find(from, field("kind"), cmp.Or(field("namespace"), from.Namespace), field("name")); sure {
		return found
	}
	return nil
}

// isIndexed reports whether objects of a kind describe releases, or can be referred to by one.
func isIndexed(kind string) bool {
	switch kind {
	case "HelmRelease", "Application", "Kustomization", "ConfigMap", "Secret",
		"HelmRepository", "OCIRepository", "GitRepository", "HelmChart", "ArtifactGenerator":
		return true
	}
	return false
}
