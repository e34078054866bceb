//go:build unix

package values_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkBesideHelm runs the program and `helm template` in turn on one chart, and reports the ratios of their CPU time
// and peak memory. Linux counts this process into a child's peak, so on a small chart the second ratio tends to 1.
// HELM3 names Helm. CHART and AFFINITY_KEY may name a chart and the dotted key of an affinity in it.
func BenchmarkBesideHelm(b *testing.B) {
	helm := os.Getenv("HELM3")
	if helm == "" {
		b.Skip("HELM3 is not set")
	}
	dir := b.TempDir()
	program := filepath.Join(dir, "helm-affinity")
	if out, err := exec.CommandContext(b.Context(), "go", "build", "-o", program, "..").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	chart, key := os.Getenv("CHART"), cmp.Or(os.Getenv("AFFINITY_KEY"), "affinity")
	if chart == "" {
		chart = generateChart(b, dir)
	}
	const rule = `{nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: spot, operator: In, values: [%s]}]}]}}}`
	for _, run := range []struct {
		name, label string
		exit        int
	}{{"clean", `"true"`, 0}, {"traced", "true", 1}} {
		b.Run(run.name, func(b *testing.B) {
			file := filepath.Join(dir, run.name+".yaml")
			writeFile(b, file, "{"+strings.ReplaceAll(key, ".", ": {")+": "+fmt.Sprintf(rule, run.label)+strings.Repeat("}", strings.Count(key, ".")+1))
			var ours, theirs usage
			for b.Loop() {
				ours.add(b, run.exit, program, "check", chart, "-f", file)
				theirs.add(b, 0, helm, "template", chart, "-f", file)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours.cpu.Seconds()*1000/float64(b.N), "cpu-ms/op")
			b.ReportMetric(float64(ours.cpu)/float64(theirs.cpu), "cpu/helm")
			b.ReportMetric(float64(ours.peak)/float64(theirs.peak), "memory/helm")
		})
	}
}

type usage struct {
	cpu  time.Duration
	peak int64
}

func (u *usage) add(b *testing.B, exit int, program string, args ...string) {
	b.Helper()
	command := exec.CommandContext(b.Context(), program, args...)
	err := command.Run()
	state := command.ProcessState
	if state == nil || state.ExitCode() != exit {
		b.Fatalf("%s: want exit code %d, got %v", command, exit, err)
	}
	u.cpu += state.UserTime() + state.SystemTime()
	if resources, ok := state.SysUsage().(*syscall.Rusage); ok {
		u.peak = max(u.peak, int64(resources.Maxrss)) //nolint:unconvert // It is narrower on some systems.
	}
}

func generateChart(b *testing.B, dir string) string {
	b.Helper()
	chart := filepath.Join(dir, "chart")
	writeFile(b, chart+"/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	writeFile(b, chart+"/values.yaml", "affinity: {}\n")
	writeFile(b, chart+"/templates/_deployment.tpl", deployment)
	for i := range 10 {
		text := fmt.Sprintf("{{ include \"deployment\" \"web-%d\" }}\n      affinity: {{- toYaml .Values.affinity | nindent 8 }}\n", i)
		writeFile(b, fmt.Sprintf("%s/templates/web-%d.yaml", chart, i), text)
	}
	return chart
}
