// Helm-affinity finds and fixes broken affinity in Helm charts, values files and Kubernetes manifests.
// It is a Helm plugin, a post-renderer and a command of its own.
package main

import (
	"context"
	"os"
	"runtime/debug"

	"github.com/helm-affinity/helm-affinity/internal/cli"
)

// gcPercent trades memory for time: most of a run's heap is parsed YAML that dies at once.
const gcPercent = 200

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(cli.Run(context.Background(), os.Args[1:]))
}
