package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/pipeline"
	"github.com/helm-affinity/helm-affinity/internal/place"
	"github.com/helm-affinity/helm-affinity/internal/report"
)

func (j *job) placeCommand() *cobra.Command {
	var request place.Request
	cmd := &cobra.Command{
		Use:   "place TARGET --node-selector KEY=VALUE --toleration KEY[=VALUE][:EFFECT] [flags]",
		Short: "Print the values that put every pod on a node pool",
		Long: "Print the smallest values file that puts every pod on a node pool, on top of the values given. A render proves that\n" +
			"it changes nothing else. DaemonSets get the tolerations, but not the selector. No file is written.\n\n" + aboutOneRelease +
			"\n\nExits with 0 when every workload is placed, 1 when one is out of reach, and 2 when it could not do its job.",
		Example: `%[1]s place ./chart -f values.yaml --node-selector pool=infra --toleration dedicated=infra:NoSchedule > pool.yaml
%[1]s place ./chart --node-selector pool=infra --except 'StatefulSet/*-postgresql'
%[1]s place release.yaml --chart ./chart --toleration spot`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if request.IsEmpty() {
				return usageError(cmd, errors.New("name the pool, as in --node-selector pool=infra --toleration dedicated=infra:NoSchedule"))
			}
			return j.withRelease(cmd, args, j.stderr, func(r *pipeline.Rendered) error { return j.place(r, request) })
		},
	}
	set := cmd.Flags()
	set.Func("node-selector", "`KEY=VALUE` of a label that the pool's nodes have (repeatable)", request.ParseNodeSelector)
	set.Func("toleration", "`TAINT` of the pool's nodes, as KEY[=VALUE][:EFFECT] (repeatable)", request.ParseToleration)
	set.Func("except", "`OBJECT` to leave as it is, as Kind or Kind/name, with * for any text (repeatable)", func(pattern string) error {
		request.Except = append(request.Except, pattern)
		return finding.CheckPattern(pattern)
	})
	j.flags.registerRelease(set)
	return cmd
}

func (j *job) place(r *pipeline.Rendered, request place.Request) error {
	plan, err := place.New(r.Result, request)
	if err != nil {
		return err
	}
	if err := j.print(plan.File()); err != nil {
		return err
	}
	j.tell(report.Plan(plan, r.Declarer), len(plan.Left) > 0)
	if len(plan.Left) > 0 {
		return errFindings
	}
	return nil
}
