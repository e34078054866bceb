package cli

import (
	"context"
	"errors"

	"github.com/helm-affinity/helm-affinity/internal/config"
	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/rules"
)

func rulesCommand() command {
	return command{
		name:      "rules",
		arguments: "[ID]",
		summary:   "List the rules, or explain one",
		about:     "List the rules, or explain one with a faulty and a repaired example. A finding ends with the ID of its rule.",
		examples:  "%[1]s rules\n%[1]s rules stringified",
		flags:     (*flags).registerColor,
		run:       (*job).showRules,
	}
}

func (j *job) showRules(_ context.Context, args []string) error {
	color := j.flags.color.allows(j.stdout)
	switch len(args) {
	case 0:
		return j.print(report.RuleList(rules.All(), color))
	case 1:
		rule, err := config.RuleNamed(args[0])
		if err != nil {
			return err
		}
		return j.print(report.RulePage(rule, color))
	default:
		return errors.New("name one rule, or none to list them all")
	}
}
