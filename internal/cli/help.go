package cli

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
)

const helpWidth = 110

func helpCommand() command {
	return command{
		name:      "help",
		arguments: "[COMMAND]",
		summary:   "Show the flags and examples of a command",
		examples:  "%[1]s help check",
		run:       (*job).showHelp,
	}
}

func (j *job) showHelp(_ context.Context, args []string) error {
	if len(args) == 0 {
		return j.print(filterCommand().help())
	}
	cmd, ok := commandNamed(args[0])
	if !ok {
		return unknownCommand(args[0])
	}
	return j.print(cmd.help())
}

// plainSwitch hides the method that makes pflag write "[=true|false]" after a flag's name.
type plainSwitch struct{ pflag.Value }

func (c command) help() []byte {
	var page bytes.Buffer
	withName := strings.NewReplacer("%[1]s", programName())
	if c.about == "" {
		c.about = c.summary + "."
	}
	fmt.Fprintf(&page, "%s\n\nUsage:\n  %s\n", withName.Replace(c.about), strings.TrimSpace(c.invocation()+" "+c.arguments))
	if c.alias != "" {
		fmt.Fprintf(&page, "  %s %s %s\n", programName(), c.alias, c.arguments)
	}
	if c.name == "" {
		fmt.Fprintf(&page, "  %s COMMAND [flags]\n\nCommands:\n", programName())
		for _, cmd := range listedCommands() {
			fmt.Fprintf(&page, "  %-12s%s\n", cmd.name, cmd.summary)
		}
	}
	fmt.Fprintf(&page, "\nExamples:\n  %s\n", strings.ReplaceAll(withName.Replace(c.examples), "\n", "\n  "))
	if set := c.flagSet(new(flags)); set.HasAvailableFlags() {
		set.VisitAll(func(flag *pflag.Flag) {
			if flag.Value.Type() == "bool" {
				flag.Value = plainSwitch{flag.Value}
			}
		})
		fmt.Fprintf(&page, "\nFlags:\n%s", set.FlagUsagesWrapped(helpWidth))
	}
	return page.Bytes()
}
