//go:build unix

package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"sigs.k8s.io/yaml"
)

// poolTrial holds place to real Helm, on the charts that have several workloads.
type poolTrial struct {
	binary, helm string
	runs         int
	counts       map[string]int
	// ratios holds, for explain and for place, the CPU time on each chart over that of helm template.
	ratios map[string][]float64
}

const failedCharts = "charts on which place is wrong, or reaches less than the declared keys"

func tryPools(args []string) error {
	flags, t := flag.NewFlagSet("pools", flag.ExitOnError), poolTrial{counts: map[string]int{}, ratios: map[string][]float64{}}
	flags.StringVar(&t.binary, "binary", "bin/helm-affinity", "the program to try")
	flags.StringVar(&t.helm, "helm", "helm", "its judge and peer")
	flags.IntVar(&t.runs, "runs", 3, "how often to time each, or 0")
	if err := flags.Parse(args); err != nil {
		return err
	}
	for _, folder := range flags.Args() {
		if err := t.try(folder); err != nil {
			t.counts[failedCharts]++
			fmt.Printf("WRONG %s: %v\n", filepath.Base(folder), err)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Printf("%6d %s\n", t.counts[what], what)
	}
	for _, command := range slices.Sorted(maps.Keys(t.ratios)) {
		r := slices.Sorted(slices.Values(t.ratios[command]))
		fmt.Printf("%s: %.1f times the CPU of helm template in the median, %.1f at the 95th percentile, %.1f at most\n", command, r[len(r)/2], r[len(r)*95/100], r[len(r)-1])
	}
	if t.counts[failedCharts] > 0 {
		return errors.New("see the lines that start with WRONG")
	}
	return nil
}

func (t *poolTrial) try(folder string) error {
	if before, err := t.workloads(folder, nil); err != nil || len(before) < 2 {
		return nil //nolint:nilerr // Such a chart is no part of the trial.
	}
	given := chartArguments(folder)
	place := slices.Concat([]string{t.binary, "place", "--node-selector", "pool=infra", "--toleration", "dedicated=infra:NoSchedule"}, given)
	var remarks bytes.Buffer
	process := exec.Command(place[0], place[1:]...)
	process.Stderr = &remarks
	values, _ := process.Output() // The exit code is judged below.
	after, err := t.workloads(folder, values)
	if t.counts["charts"]++; err != nil {
		return err
	}
	declared, _ := t.workloads(folder, everyDeclaredSelector(folder)) // A chart that refuses them has nothing to beat.
	if err := t.judge(after, declared, process.ProcessState.ExitCode()); err != nil {
		return fmt.Errorf("%w\n%s", err, &remarks)
	} else if !process.ProcessState.Success() {
		fmt.Printf("%s:\n%s", filepath.Base(folder), &remarks)
	}
	return t.time(slices.Concat([]string{t.helm, "template"}, given), slices.Concat([]string{t.binary, "explain"}, given), place)
}

func (t *poolTrial) judge(after, declared []workload, exitCode int) (err error) {
	wantedCode := 0
	for i, w := range after {
		isDaemon := w.Kind == "DaemonSet"
		if !w.isTolerant() || !isDaemon && !w.isSelecting() {
			wantedCode = 1
		}
		if isDaemon {
			continue
		}
		t.counts["workloads, without DaemonSets and tests"]++
		if w.isSelecting() {
			t.counts["  of them, sent to the pool by place"]++
		}
		if len(declared) == len(after) && declared[i].isSelecting() {
			if t.counts["  of them, sent to the pool by every declared nodeSelector"]++; !w.isSelecting() {
				err = fmt.Errorf("a declared key reaches %s %s", w.Kind, w.Metadata.Name)
			}
		}
	}
	if exitCode != wantedCode {
		return fmt.Errorf("exit code %d, not %d", exitCode, wantedCode)
	}
	return err
}

func (t *poolTrial) time(peer, explain, place []string) error {
	if t.runs == 0 {
		return nil
	}
	costs, err := interleave(t.runs, peer, explain, place)
	if err != nil {
		return err
	}
	for i, command := range []string{"explain", "place"} {
		t.ratios[command] = append(t.ratios[command], costs[i+1].cpu.Seconds()/costs[0].cpu.Seconds())
	}
	return nil
}

// workload is read with no code of the program under test.
type workload struct {
	Kind     string
	Metadata struct {
		Name        string
		Annotations map[string]any
	}
	Spec *podHolder
}

// podHolder is a pod spec, or anything on the way to one.
type podHolder struct {
	Spec, Template, JobTemplate *podHolder
	NodeSelector                map[string]any
	Affinity                    struct{ NodeAffinity map[string]any }
	Tolerations                 []struct{ Key, Operator, Effect string }
}

func (w workload) pod() *podHolder {
	pod := w.Spec
	for cmp.Or(pod.JobTemplate, pod.Template, pod.Spec) != nil {
		pod = cmp.Or(pod.JobTemplate, pod.Template, pod.Spec)
	}
	return pod
}

func (w workload) isSelecting() bool {
	required := fmt.Sprint(w.pod().Affinity.NodeAffinity["requiredDuringSchedulingIgnoredDuringExecution"])
	for _, value := range w.pod().NodeSelector {
		if _, isLabel := value.(string); !isLabel {
			return false // The chart prints other fields into the selector, and the API server refuses that.
		}
	}
	return w.pod().NodeSelector["pool"] == "infra" || strings.Contains(required, "key:pool operator:In values:[infra]")
}

func (w workload) isTolerant() bool {
	return slices.ContainsFunc(w.pod().Tolerations, func(t struct{ Key, Operator, Effect string }) bool {
		return (t.Key == "dedicated" || t.Key == "" && t.Operator == "Exists") && (t.Effect == "" || t.Effect == "NoSchedule")
	})
}

// workloads gives those that Helm renders, without tests.
func (t *poolTrial) workloads(folder string, values []byte) (found []workload, _ error) {
	process := exec.Command(t.helm, append([]string{"template", "-f", "-"}, chartArguments(folder)...)...)
	process.Stdin = bytes.NewReader(values)
	output, err := process.Output()
	if err != nil {
		return nil, fmt.Errorf("helm template: %w", err)
	}
	kinds := []string{"Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob", "Prometheus", "Alertmanager", "ThanosRuler"}
	for document := range bytes.SplitSeq(output, []byte("\n---")) {
		var w workload
		_ = yaml.Unmarshal(document, &w) // A field of another type is skipped, and gives the pod no rule.
		if slices.Contains(kinds, w.Kind) && w.Spec != nil && !strings.HasPrefix(fmt.Sprint(w.Metadata.Annotations["helm.sh/hook"]), "test") {
			found = append(found, w)
		}
	}
	return found, nil
}

// everyDeclaredSelector gives values that set each nodeSelector in the values.yaml of a chart and its subcharts.
func everyDeclaredSelector(folder string) []byte {
	var selectors []scalar
	var inValues func(path []string, values map[string]any)
	inValues = func(path []string, values map[string]any) {
		for key, value := range values {
			if below, _ := value.(map[string]any); key == "nodeSelector" {
				selectors = append(selectors, scalar{slices.Concat(path, []string{key, "pool"}), "infra"})
			} else {
				inValues(append(slices.Clip(path), key), below)
			}
		}
	}
	var inChart func(path []string, c *chart.Chart)
	inChart = func(path []string, c *chart.Chart) {
		inValues(path, c.Values)
		for _, d := range c.Metadata.Dependencies {
			if at := slices.IndexFunc(c.Dependencies(), func(sub *chart.Chart) bool { return sub.Name() == d.Name }); at >= 0 {
				inChart(append(slices.Clip(path), cmp.Or(d.Alias, d.Name)), c.Dependencies()[at])
			}
		}
	}
	if c, err := loader.Load(folder); err == nil {
		inChart(nil, c)
	}
	values, _ := valuesOf(selectors...)
	return values
}
