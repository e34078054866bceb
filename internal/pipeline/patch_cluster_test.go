//go:build cluster

package pipeline

import (
	"bytes"
	"encoding/json"
	"net/http"
	"path/filepath"
	"reflect"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/testcluster"
)

// TestServerAcceptsPatchedRelease does what helm-controller does with a written patch, with none of our own code:
// real Helm renders, Kustomize patches, and the API server judges.
func TestServerAcceptsPatchedRelease(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{})
	const deployments = "/apis/apps/v1/namespaces/default/deployments?dryRun=All&fieldValidation=Strict"
	for name, template := range faultyTemplates() {
		t.Run(name, func(t *testing.T) {
			in := faultyChart(t, template)
			var release struct {
				Spec struct {
					Values        json.RawMessage
					PostRenderers []struct{ Kustomize types.Kustomization }
				}
			}
			changes := mustCheck(t, in, check.Options{Fix: finding.FixUnsafe}).Changes
			if len(changes) != 1 || yaml.Unmarshal(changes[0].After, &release) != nil || len(release.Spec.PostRenderers) != 1 {
				t.Fatalf("no post-renderer was written: %+v", changes)
			}
			render := func(chart string) []byte {
				command := cluster.Command(t, testcluster.Helm(t, "4"), "template", "queue", chart, "-f", "-")
				command.Stdin = bytes.NewReader(release.Spec.Values)
				rendered, err := command.Output()
				if err != nil {
					t.Fatal(err)
				}
				return rendered
			}
			if cluster.Do(t, http.MethodPost, deployments, render(in.Charts[0])).OK() {
				t.Fatal("the server accepts the faulty chart")
			}

			var want appsv1.Deployment
			if err := json.Unmarshal(release.Spec.Values, &want.Spec.Template.Spec); err != nil {
				t.Fatal(err)
			}
			for _, chart := range []string{in.Charts[0], faultyChart(t, mendedTemplate).Charts[0]} {
				response := cluster.Do(t, http.MethodPost, deployments, postRender(t, release.Spec.PostRenderers[0].Kustomize, render(chart)))
				var stored appsv1.Deployment
				if !response.OK() || json.Unmarshal(response.Body, &stored) != nil ||
					!reflect.DeepEqual(stored.Spec.Template.Spec.Affinity, want.Spec.Template.Spec.Affinity) {
					t.Errorf("the rule is not in place: %s", response.Body)
				}
			}
		})
	}
}

func postRender(t *testing.T, k types.Kustomization, rendered []byte) []byte {
	t.Helper()
	dir := t.TempDir()
	k.Resources = []string{"helm-output.yaml"}
	config, err := json.Marshal(k)
	if err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "kustomization.yaml"), string(config))
	write(t, filepath.Join(dir, k.Resources[0]), string(rendered))
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(filesys.MakeFsOnDisk(), dir)
	if err != nil {
		t.Fatal(err)
	}
	patched, err := built.AsYaml()
	if err != nil {
		t.Fatal(err)
	}
	return patched
}
