package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/helm-affinity/helm-affinity/internal/explain"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/pipeline"
	"github.com/helm-affinity/helm-affinity/internal/place"
	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
)

const aboutOneRelease = `The TARGET is a chart, or a file or folder with a Flux HelmRelease or an Argo CD Application. If it has several
releases, --release chooses one. A chart that does not render is reported as by the check command.`

func (j *job) explainCommand() *cobra.Command {
	var key string
	cmd := &cobra.Command{
		Use:   "explain TARGET [--key KEY] [flags]",
		Short: "Show which values key steers which pod",
		Long: "List each workload and hook with the values keys that set its nodeSelector, affinity, tolerations and spread, and\n" +
			"with what it has now. With --key, show which template lines read any key, and which fields it reaches.\n\n" + aboutOneRelease,
		Example: `%[1]s explain ./chart -f values.yaml
%[1]s explain ./chart --key controller.replicaCount
%[1]s explain release.yaml --chart ./chart -o json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			path, err := layer.ParseKey(key)
			if err != nil && cmd.Flags().Changed("key") {
				return usageError(cmd, fmt.Errorf("--key: %w", err))
			}
			if format := j.shownFormat(); format != report.Text && format != report.JSON {
				return usageError(cmd, errors.New("-o: the formats of explain are text and json"))
			}
			return j.withRelease(cmd, args, j.stdout, func(r *pipeline.Rendered) error { return j.explain(r, path) })
		},
	}
	cmd.Flags().StringVar(&key, "key", "", "the values `KEY` to explain, written as for --set")
	cmd.Flags().VarP(&j.flags.output, "output", "o", "format of the answer: text or json (default: text)")
	j.flags.registerRelease(cmd.Flags())
	return cmd
}

func (j *job) explain(r *pipeline.Rendered, key manifest.Path) (err error) {
	var text []byte
	if to := (report.Explanation{Format: j.shownFormat(), Color: j.flags.color.allows(j.stdout)}); key == nil {
		text, err = to.Pods(explain.Pods(r.Result))
	} else {
		text, err = to.Key(explain.KeyAt(r.Result, key))
	}
	if err := cmp.Or(err, r.Err()); err != nil {
		return err
	}
	return j.print(text)
}

// withRelease hands the one release of a target to a command. If a fault stands in the way, the report of its check is written.
func (j *job) withRelease(cmd *cobra.Command, args []string, reportTo *os.File, use func(*pipeline.Rendered) error) error {
	if len(args) != 1 {
		return usageError(cmd, errors.New("name one target: a chart, a HelmRelease or an Application; give values with -f"))
	}
	ctx := cmd.Context()
	if err := j.prepare(ctx); err != nil {
		return err
	}
	return j.inWorkspace(ctx, args, func(w *workspace.Workspace, opts pipeline.Options) error {
		r, err := pipeline.Render(ctx, w, j.flags.chart.request.Name, opts)
		if !errors.Is(err, pipeline.ErrNoRender) {
			j.tellPassedOver(err != nil)
		}
		if err == nil {
			for _, caveat := range r.Caveats {
				j.tell(report.Message(caveat), false)
			}
			err = use(r)
		}
		if !errors.Is(err, pipeline.ErrNoRender) && !errors.Is(err, place.ErrFaulty) {
			return err
		}
		result, checkErr := pipeline.Run(ctx, w, opts)
		if j.progress.clear(); checkErr != nil {
			return checkErr
		}
		return cmp.Or(j.conclude(result, reportTo), err)
	})
}
