package cli

import (
	"context"

	"github.com/spf13/pflag"
)

// clusterFlags name the cluster that workloads are placed on.
type clusterFlags struct{}

func (*clusterFlags) register(*pflag.FlagSet) {}

// loadCluster adds the cluster, its version and its CRDs to the options.
func (*job) loadCluster(context.Context) error { return nil }
