package cli

import "context"

func scheduleCommand() command {
	return command{
		name:      "schedule",
		arguments: "TARGET... [--cluster FILE | --live] [flags]",
		summary:   "Show where the pods can land, and why not elsewhere",
		about: "Say what each workload needs of a cluster. With --cluster or --live, place its pods by the scheduler's rules,\n" +
			"and explain each rejected node. Pods that stay Pending, and an upgrade that deadlocks, are errors.\n\n" + aboutTargets,
		examples: `%[1]s schedule ./chart -f values.yaml
%[1]s schedule ./chart -f values.yaml --release shop -n shop --live
kubectl get nodes,namespaces,pods -A -o yaml > cluster.yaml
%[1]s schedule release.yaml --chart ./chart --cluster cluster.yaml`,
		flags: (*flags).registerTargets,
		run: func(j *job, ctx context.Context, args []string) error {
			j.options.Schedule = true
			return j.check(ctx, args)
		},
	}
}
