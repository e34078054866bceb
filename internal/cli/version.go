package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// version equals that in plugin.yaml, which a test checks.
const version = "0.1.0"

func versionCommand() command {
	return command{
		name:     "version",
		summary:  "Print the version, and the Kubernetes versions it knows",
		examples: "%[1]s version",
		run: func(j *job, _ context.Context, _ []string) error {
			return j.print(fmt.Appendf(nil, "helm-affinity %s (Kubernetes %s to %s; %s, %s/%s)\n",
				version, schema.Oldest, schema.Newest, runtime.Version(), runtime.GOOS, runtime.GOARCH))
		},
	}
}
