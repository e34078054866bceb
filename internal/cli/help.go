package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpCommand replaces cobra's, which exits with 0 for a command that does not exist.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Show the flags and examples of a command",
		Example: "%[1]s help check",
		ValidArgsFunction: func(help *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
			return completeArgument(func() []string { return commandChoices(help.Root()) })(help, args, typed)
		},
		RunE: func(help *cobra.Command, args []string) error {
			if len(args) == 0 {
				return help.Root().Help()
			}
			if cmd := commandNamed(help.Root(), args[0]); cmd != nil {
				return cmd.Help()
			}
			return unknownCommand(help.Root(), args[0])
		},
	}
}

func wrapFlagHelp(root *cobra.Command) {
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages ", ".FlagUsagesWrapped 110 "))
}

// plainSwitch hides the method that makes pflag write "[=true|false]" after a flag's name.
type plainSwitch struct{ pflag.Value }

// finishHelp prepares a command's help page, in whose texts %[1]s stands for the program's name.
func finishHelp(cmd *cobra.Command) {
	cmd.Long = strings.ReplaceAll(cmp.Or(cmd.Long, cmd.Short+"."), "%[1]s", programName())
	cmd.Example = "  " + strings.NewReplacer("%[1]s", programName(), "\n", "\n  ").Replace(cmd.Example)
	cmd.DisableFlagsInUseLine = true
	set := cmd.Flags()
	set.SortFlags = false
	set.BoolP("help", "h", false, "show this page")
	set.VisitAll(func(flag *pflag.Flag) {
		if flag.Value.Type() == "bool" {
			flag.Value = plainSwitch{flag.Value}
		}
	})
}
