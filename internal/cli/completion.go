package cli

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/rules"
)

//go:embed completion
var completionScripts embed.FS

func shells() []string { return []string{"bash", "zsh", "fish", "powershell"} }

func completionCommand() command {
	return command{
		name:      "completion",
		arguments: strings.Join(shells(), "|"),
		summary:   "Print a script that completes commands, flags and rules in your shell",
		about: "Print a script that completes the commands, flags and rules of `helm-affinity` in your shell.\n" +
			"`helm affinity` needs none: Helm's own completion covers it.",
		examples: "source <(%[1]s completion bash)\n%[1]s completion fish | source",
		run: func(j *job, _ context.Context, args []string) error {
			if len(args) != 1 || !slices.Contains(shells(), args[0]) {
				return errors.New("name a shell: " + strings.Join(shells(), ", "))
			}
			script, err := completionScripts.ReadFile("completion/" + args[0])
			if err != nil {
				return err
			}
			return j.print(script)
		},
	}
}

// completeCommand answers those scripts and Helm's plugin.complete. It gets the words typed so far and prints the
// choices for the last, each with a description after a tab. With no choice, the shell offers files.
func completeCommand() command {
	return command{
		name:          "__complete",
		ownsArguments: true,
		run: func(j *job, _ context.Context, args []string) error {
			if len(args) == 0 {
				return nil
			}
			var answer bytes.Buffer
			last := len(args) - 1
			for _, choice := range choices(args[:last], args[last]) {
				if strings.HasPrefix(choice, strings.TrimSpace(args[last])) {
					fmt.Fprintln(&answer, choice)
				}
			}
			return j.print(answer.Bytes())
		},
	}
}

func choices(before []string, current string) []string {
	cmd, rest := chooseCommand(before)
	set := cmd.flagSet(new(flags))
	if len(rest) > 0 {
		if word, _ := lookupFlag(set, rest[len(rest)-1]); word.wantsNext() {
			return valueChoices(word.flag.Name)
		}
	}
	switch {
	case strings.HasPrefix(current, "-"):
		return flagChoices(set)
	case cmd.name == "", cmd.name == "help" && len(rest) == 0:
		return commandChoices()
	case cmd.name == "rules" && len(rest) == 0:
		return ruleChoices()
	case cmd.name == "completion" && len(rest) == 0:
		return shells()
	default:
		return nil
	}
}

func valueChoices(flag string) []string {
	switch flag {
	case "output":
		return report.Formats()
	case "color":
		return []string{string(colorAuto), string(colorAlways), string(colorNever)}
	case "ignore":
		return ruleChoices()
	case "kube-version":
		var versions []string
		for _, v := range schema.Versions() {
			versions = append(versions, v.String())
		}
		return versions
	default:
		return nil
	}
}

func flagChoices(set *pflag.FlagSet) []string {
	var list []string
	set.VisitAll(func(flag *pflag.Flag) {
		_, usage := pflag.UnquoteUsage(flag)
		list = append(list, "--"+flag.Name+"\t"+usage)
	})
	return list
}

func commandChoices() []string {
	var list []string
	for _, cmd := range listedCommands() {
		list = append(list, cmd.name+"\t"+cmd.summary)
	}
	return list
}

func ruleChoices() []string {
	var list []string
	for _, rule := range rules.All() {
		list = append(list, rule.ID+"\t"+rule.Summary)
	}
	return list
}
