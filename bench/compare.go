//go:build unix

package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"text/tabwriter"
	"time"
)

// cost is what one process used.
type cost struct {
	cpu, wall time.Duration
	peakMB    int64
}

func compare(args []string) error {
	flags := flag.NewFlagSet("compare", flag.ExitOnError)
	binary := flags.String("binary", "bin/helm-affinity", "the program to time")
	kubeconform := flags.String("kubeconform", "kubeconform", "its peer")
	schemas := flags.String("schemas", "", "the folder that `bench schemas` wrote")
	runs := flags.Int("runs", 7, "how often to run each")
	if err := flags.Parse(args); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	loads, err := prepare(flags.Arg(0), scratch)
	if err != nil {
		return err
	}
	location := filepath.Join(*schemas, "{{.ResourceKind}}{{.KindSuffix}}.json")
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "work\tMB\thelm-affinity: CPU\twall\tpeak\tkubeconform: CPU\twall\tpeak\ttimes less CPU")
	for _, load := range loads {
		costs, err := interleave(*runs,
			[]string{*binary, "check", "--kube-version", "1.34", load.path},
			[]string{*kubeconform, "-strict", "-ignore-missing-schemas", "-schema-location", location, load.path})
		if err != nil {
			return err
		}
		fmt.Fprintf(table, "%s\t%.2f\t%s\t%s\t%.1f\n", load.name, float64(load.bytes)/1e6, costs[0], costs[1], costs[1].cpu.Seconds()/costs[0].cpu.Seconds())
	}
	return table.Flush()
}

func (c cost) String() string {
	return fmt.Sprintf("%d ms\t%d ms\t%d MB", c.cpu.Milliseconds(), c.wall.Milliseconds(), c.peakMB)
}

// interleave runs the commands in turn, since a machine's speed drifts, and gives the median cost of each.
func interleave(runs int, commands ...[]string) ([]cost, error) {
	samples := make([][]cost, len(commands))
	for range runs {
		for i, command := range commands {
			c, err := measure(command)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], c)
		}
	}
	medians := make([]cost, len(commands))
	for i, s := range samples {
		medians[i] = cost{
			cpu:    median(s, func(c cost) time.Duration { return c.cpu }),
			wall:   median(s, func(c cost) time.Duration { return c.wall }),
			peakMB: median(s, func(c cost) int64 { return c.peakMB }),
		}
	}
	return medians, nil
}

func median[T cmp.Ordered](samples []cost, figure func(cost) T) T {
	slices.SortFunc(samples, func(a, b cost) int { return cmp.Compare(figure(a), figure(b)) })
	return figure(samples[len(samples)/2])
}

func measure(command []string) (cost, error) {
	process := exec.Command(command[0], command[1:]...)
	var complaints bytes.Buffer
	process.Stderr = &complaints
	start := time.Now()
	// Both programs exit with 1 when they find a fault, which is work done.
	if err := process.Run(); err != nil && process.ProcessState.ExitCode() != 1 {
		return cost{}, fmt.Errorf("%s: %w\n%s", command[0], err, &complaints)
	}
	state := process.ProcessState
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return cost{}, errors.New("this system does not report memory use")
	}
	peakKB := usage.Maxrss
	if runtime.GOOS == "darwin" {
		peakKB /= 1024
	}
	return cost{state.UserTime() + state.SystemTime(), time.Since(start), peakKB / 1024}, nil
}
