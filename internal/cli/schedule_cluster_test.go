//go:build cluster

package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/helm-affinity/helm-affinity/internal/testcluster"
)

func TestLive(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{})
	runScripts(t, "testdata/live", func(env *testscript.Env) error {
		env.Setenv("KUBECONFIG", cluster.Kubeconfig)
		return nil
	})
}
