// Package cli is the command line: the only place that touches flags, the environment and the standard streams.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/internal/report"
	"github.com/helm-affinity/helm-affinity/rules"
)

// exitError ends the program with its value as the exit code, and needs no further message.
type exitError int

const (
	// errFindings: an error remains, or a warning under --strict.
	errFindings exitError = 1
	// troubleCode: the tool could not do its job.
	troubleCode = 2
)

func (c exitError) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

// Run executes a command line and gives the exit code.
func Run(ctx context.Context, args []string) int {
	// Helm's libraries print values, which may be secret, through the standard logger.
	log.SetOutput(io.Discard)

	j := newJob()
	err := j.dispatch(ctx, args)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitError](err); ok {
		return int(code)
	}
	j.tell([]byte("helm-affinity: "+report.EscapeLines(err.Error())+"\n"), true)
	return troubleCode
}

// job is one run of a command.
type job struct {
	stdin, stdout, stderr *os.File
	progress              *progress
	flags                 flags
	// options are ready once prepare has run.
	options rules.Options
	// filtering is set when stdout carries manifests, and Helm may be the one who reads it.
	filtering bool
}

func newJob() *job {
	return &job{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, progress: newProgress(os.Stderr)}
}

func (j *job) dispatch(ctx context.Context, args []string) error {
	cmd, args := chooseCommand(args)
	j.filtering = cmd.name == ""
	if cmd.ownsArguments {
		return cmd.run(j, ctx, args)
	}
	set := cmd.flagSet(&j.flags)
	err := set.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		return j.print(cmd.help())
	}
	if err != nil {
		return cmd.usageError(explainFlagError(err, set))
	}
	if err := j.flags.validate(); err != nil {
		return err
	}
	return cmd.run(j, ctx, set.Args())
}

// chooseCommand takes the command's name out of the arguments. Flags may stand before it.
func chooseCommand(args []string) (command, []string) {
	if slices.Equal(args, []string{"--version"}) {
		return versionCommand(), nil
	}
	known := allFlags()
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		flag, isFlag := lookupFlag(known, args[i])
		if !isFlag {
			if cmd, ok := commandNamed(args[i]); ok {
				return cmd, slices.Delete(slices.Clone(args), i, i+1)
			}
			break
		}
		if flag.wantsNext() {
			i++
		}
	}
	return filterCommand(), args
}

// print writes to stdout, where a failed write must not pass for success.
func (j *job) print(data []byte) error {
	if _, err := j.stdout.Write(data); err != nil {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}
