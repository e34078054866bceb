package cli

import "context"

func scheduleCommand() command {
	return command{
		name:      "schedule",
		arguments: "TARGET... [--cluster FILE | --live] [flags]",
		summary:   "Show where the pods can land, and why not elsewhere",
		examples:  "%[1]s schedule ./chart -f values.yaml --cluster cluster.yaml",
		flags:     (*flags).registerTargets,
		run: func(j *job, ctx context.Context, args []string) error {
			j.options.Schedule = true
			return j.check(ctx, args)
		},
	}
}
