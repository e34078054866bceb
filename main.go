// Helm-affinity finds and fixes broken affinity in Helm charts, values files and Kubernetes manifests.
// It is a Helm plugin, a post-renderer and a command of its own.
package main

import (
	"context"
	"os"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/cli"
	_ "github.com/helm-affinity/helm-affinity/internal/headroom" // Spares start-up two garbage collections.
)

func main() {
	if render.IsWorker(os.Args[1:]) {
		os.Exit(render.Serve(os.Stdin, os.Stdout))
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:]))
}
