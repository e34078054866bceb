package cli

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/internal/check/catalog"
	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func shells() []string { return []string{"bash", "zsh", "fish", "powershell"} }

// completionCommand replaces cobra's, which exits with 0 for a shell that it does not know.
func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion " + strings.Join(shells(), "|"),
		Short: "Print a script that completes commands, flags and rules in your shell",
		Long: "Print a script that completes the commands, flags and rules of `helm-affinity` in your shell.\n" +
			"`helm affinity` needs none: Helm's own completion covers it.",
		Example:   "source <(helm-affinity completion bash)\nhelm-affinity completion fish | source",
		ValidArgs: shells(),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			default:
				return errors.New("name a shell: " + strings.Join(shells(), ", "))
			}
		},
	}
}

func completeFlagValues(cmd *cobra.Command) {
	for name, choices := range map[string]func() []string{
		"output": report.Formats, "color": colorChoices, "ignore": ruleChoices, "kube-version": versionChoices,
		"helm-version": func() []string { return []string{"3", "4"} },
	} {
		// This fails only for a flag that the command lacks.
		_ = cmd.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
			return offer(choices(), typed)
		})
	}
}

// completeArgument serves a command that takes one argument.
func completeArgument(choices func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return offer(nil, typed)
		}
		return offer(choices(), typed)
	}
}

// completeUnparsed completes the values of our flags for a command that parses them itself, where cobra does not.
func completeUnparsed(ours *pflag.FlagSet) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			if word, _ := lookupFlag(ours, args[len(args)-1]); word.wantsNext() {
				if complete, ok := cmd.GetFlagCompletionFunc(word.flag.Name); ok {
					return complete(cmd, args, typed)
				}
			}
		}
		return nil, cobra.ShellCompDirectiveDefault
	}
}

func offer(choices []string, typed string) ([]string, cobra.ShellCompDirective) {
	return slices.DeleteFunc(choices, func(c string) bool { return !strings.HasPrefix(c, typed) }), cobra.ShellCompDirectiveNoFileComp
}

func colorChoices() []string {
	return []string{string(colorAuto), string(colorAlways), string(colorNever)}
}

func versionChoices() []string {
	var list []string
	for _, v := range schema.Versions() {
		list = append(list, v.String())
	}
	return list
}

func commandChoices(root *cobra.Command) []string {
	var list []string
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			list = append(list, cobra.CompletionWithDesc(cmd.Name(), cmd.Short))
		}
	}
	return list
}

func ruleChoices() []string {
	var list []string
	for _, rule := range catalog.Rules() {
		list = append(list, cobra.CompletionWithDesc(rule.ID, rule.Summary))
	}
	return list
}
