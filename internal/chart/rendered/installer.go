package rendered

import (
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/layer"
)

// Installer says which Helm installs a release, and how. The zero value is a `helm install` of unknown version.
type Installer struct {
	Helm render.Helm
	// RunsTemplate is set for a tool that applies the output of `helm template`, as Argo CD does.
	RunsTemplate bool
	// ReadsFirstDocuments is set for a tool that loads values files itself and stops at a "---", as Flux does.
	ReadsFirstDocuments bool
}

// Open reads and merges values as the installer does.
func (i Installer) Open(sources ...layer.Source) (*layer.Stack, error) {
	if i.ReadsFirstDocuments {
		return layer.Open(layer.ReadBy(render.Helm3, sources))
	}
	return layer.Open(layer.ReadBy(i.Helm, sources))
}
