package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/helm-affinity/helm-affinity/internal/schema"
)

// version equals that in plugin.yaml, which a test checks.
const version = "0.1.0"

func (j *job) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the Kubernetes versions it knows",
		Example: "%[1]s version",
		RunE: func(*cobra.Command, []string) error {
			return j.print(fmt.Appendf(nil, "helm-affinity %s (Kubernetes %s to %s; %s, %s/%s)\n",
				version, schema.Oldest, schema.Newest, runtime.Version(), runtime.GOOS, runtime.GOARCH))
		},
	}
}
