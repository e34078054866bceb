package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/internal/suggest"
)

// command declares one command for the parser, the help and shell completion.
type command struct {
	name, alias string
	// arguments is what follows the name in the usage line.
	arguments string
	// summary is the command's line in the list of commands.
	summary string
	// about and examples fill its help page, where %[1]s stands for the program's name.
	about, examples string
	flags           func(*flags, *pflag.FlagSet)
	// ownsArguments leaves the parsing of flags to run.
	ownsArguments bool
	run           func(j *job, ctx context.Context, args []string) error
}

func commands() []command {
	return []command{
		checkCommand(), fixCommand(), scheduleCommand(),
		helmCommand("install"), helmCommand("upgrade"), helmCommand("template"),
		rulesCommand(), setupCommand(), completionCommand(), versionCommand(), helpCommand(),
		completeCommand(),
	}
}

// listedCommands leaves out those that only programs call.
func listedCommands() []command {
	var listed []command
	for _, cmd := range commands() {
		if cmd.summary != "" {
			listed = append(listed, cmd)
		}
	}
	return listed
}

func commandNamed(name string) (command, bool) {
	for _, cmd := range commands() {
		if name != "" && (name == cmd.name || name == cmd.alias) {
			return cmd, true
		}
	}
	return command{}, false
}

func unknownCommand(name string) error {
	var names []string
	for _, cmd := range listedCommands() {
		names = append(names, cmd.name)
	}
	hint := suggest.DidYouMean(name, names)
	if _, err := os.Stat(name); hint == "" && (err == nil || name == "-") {
		hint = fmt.Sprintf("; to check it, run `%s check %s`", programName(), name)
	}
	return filterCommand().usageError(fmt.Errorf("unknown command %q%s", name, hint))
}

func (c command) flagSet(f *flags) *pflag.FlagSet {
	set := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.SortFlags = false
	if c.flags != nil {
		c.flags(f, set)
	}
	return set
}

// invocation gives what the user types to run the command.
func (c command) invocation() string {
	return strings.TrimSpace(programName() + " " + c.name)
}

func (c command) usageError(err error) error {
	return fmt.Errorf("%w\nRun `%s --help` for usage", err, c.invocation())
}

// programName is how the user calls this program.
func programName() string {
	if os.Getenv("HELM_PLUGIN_NAME") != "" {
		return "helm affinity"
	}
	return "helm-affinity"
}
