//go:build cluster

package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/helm-affinity/helm-affinity/internal/testcluster"
)

// TestPlace has the real scheduler judge the output of place, on a cluster whose nodes are all tainted.
func TestPlace(t *testing.T) {
	eachHelm(t, func(t *testing.T, useHelm setup) {
		cluster := testcluster.Start(t, testcluster.Options{Scheduler: true, Controllers: true})
		runScripts(t, "testdata/pool", func(env *testscript.Env) error {
			env.Setenv("KUBECONFIG", cluster.Kubeconfig)
			return useHelm(env)
		})
	})
}
