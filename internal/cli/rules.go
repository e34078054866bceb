package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/helm-affinity/helm-affinity/internal/check/catalog"
	"github.com/helm-affinity/helm-affinity/internal/report"
)

func (j *job) rulesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "rules [ID]",
		Short:             "List the rules, or explain one",
		Long:              "List the rules, or explain one with a faulty and a repaired example. A finding ends with the ID of its rule.",
		Example:           "%[1]s rules\n%[1]s rules stringified",
		ValidArgsFunction: completeArgument(ruleChoices),
		RunE:              j.showRules,
	}
	j.flags.registerColor(cmd.Flags())
	return cmd
}

func (j *job) showRules(_ *cobra.Command, args []string) error {
	color := j.flags.color.allows(j.stdout)
	switch len(args) {
	case 0:
		return j.print(report.RuleList(catalog.Rules(), color))
	case 1:
		rule, err := catalog.Named(args[0])
		if err != nil {
			return err
		}
		return j.print(report.RulePage(rule, color))
	default:
		return errors.New("name one rule, or none to list them all")
	}
}
