package pipeline

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/workspace"
)

const benchValues = `{nodeSelector: {pool: blue}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: ` +
	`{nodeSelectorTerms: [{matchExpressions: [{key: disk, operator: In, values: [ssd]}]}]}}}}`

// benchCharts gives the charts in the folder $BENCH_CHARTS, or else 20 copies of the example.
func benchCharts(b *testing.B) []string {
	b.Helper()
	dir := os.Getenv("BENCH_CHARTS")
	if dir == "" {
		dir = b.TempDir()
		for i := range 20 {
			if err := os.CopyFS(filepath.Join(dir, fmt.Sprint("shop", i)), os.DirFS("../../examples/flux/charts/shop")); err != nil {
				b.Fatal(err)
			}
		}
	}
	charts, err := filepath.Glob(filepath.Join(dir, "*"))
	if err != nil || len(charts) == 0 {
		b.Fatalf("no charts in %s", dir)
	}
	return charts
}

// writeFleet lays out releases as most repositories do: each has a folder, and a Flux Kustomization that
// deploys it into a namespace.
func writeFleet(b *testing.B, count int, charts []string) (cluster string) {
	b.Helper()
	root := b.TempDir()
	const source = "sourceRef: {kind: GitRepository, name: flux-system}"
	for i := range count {
		name := fmt.Sprint("app", i)
		write(b, filepath.Join(root, "cluster", name+".yaml"), strings.Join([]string{
			"apiVersion: kustomize.toolkit.fluxcd.io/v1", "kind: Kustomization", "metadata: {name: " + name + "}",
			"spec: {path: apps/" + name + ", targetNamespace: shop, " + source + "}",
		}, "\n"))
		write(b, filepath.Join(root, "apps", name, "kustomization.yaml"), "resources: [release.yaml]")
		write(b, filepath.Join(root, "apps", name, "release.yaml"), strings.Join([]string{
			"apiVersion: helm.toolkit.fluxcd.io/v2", "kind: HelmRelease", "metadata: {name: " + name + "}", "spec:",
			"  chart: {spec: {chart: " + filepath.Base(charts[i%len(charts)]) + ", " + source + "}}", "  values: " + benchValues,
		}, "\n"))
	}
	return filepath.Join(root, "cluster")
}

func BenchmarkReleases(b *testing.B) {
	log.SetOutput(io.Discard) // Helm warns there.
	defer log.SetOutput(os.Stderr)
	charts := benchCharts(b)
	for _, count := range []int{100, 1000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			cluster := writeFleet(b, count, charts)
			for b.Loop() {
				in := input{Request: workspace.Request{Targets: []string{cluster}, Charts: charts}}
				if result := mustCheck(b, in, check.Options{}); result.Checked < count || result.Count(finding.Error) > 0 || slices.Contains(verdicts(result), "warning "+uncheckedReleaseRule().ID) {
					b.Fatalf("%d objects checked, findings %v", result.Checked, verdicts(result))
				}
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*count), "ms/release")
		})
	}
}

// BenchmarkHelmAndKubeconform is the peer: the two programs once for each release.
// $PEER_SCHEMAS is a folder of schemas, which `make bench` writes.
func BenchmarkHelmAndKubeconform(b *testing.B) {
	helm, kubeconform, schemas := os.Getenv("HELM3"), os.Getenv("KUBECONFORM"), os.Getenv("PEER_SCHEMAS")
	if helm == "" || kubeconform == "" || schemas == "" {
		b.Skip("needs HELM3, KUBECONFORM and PEER_SCHEMAS")
	}
	charts := benchCharts(b)
	for b.Loop() {
		for _, chart := range charts {
			render := exec.Command(helm, "template", "app", chart, "-f", "-")
			render.Stdin = strings.NewReader(benchValues)
			rendered, err := render.Output()
			if err != nil {
				b.Fatal(err)
			}
			validate := exec.Command(kubeconform, "-strict", "-ignore-missing-schemas", "-schema-location", schemas+"/{{.ResourceKind}}{{.KindSuffix}}.json")
			validate.Stdin = bytes.NewReader(rendered)
			if said, err := validate.CombinedOutput(); err != nil {
				b.Fatalf("%v: %s", err, said)
			}
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(charts)), "ms/release")
}
