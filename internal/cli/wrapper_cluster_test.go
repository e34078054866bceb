//go:build cluster

package cli

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/helm-affinity/helm-affinity/internal/testcluster"
)

// TestUpgrade has the wrapper check the values that real Helm keeps in a real cluster.
func TestUpgrade(t *testing.T) {
	cluster := testcluster.Start(t, testcluster.Options{})
	eachHelm(t, func(t *testing.T, useHelm setup) {
		runScripts(t, "testdata/upgrade", func(env *testscript.Env) error {
			env.Setenv("KUBECONFIG", cluster.Kubeconfig)
			return useHelm(env)
		})
	})
}
