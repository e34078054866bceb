package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/report"
)

// targets is what the arguments of a command name, sorted by content.
type targets struct {
	// manifests are the files that hold Kubernetes objects, HelmReleases and Applications among them.
	manifests      []check.Input
	kustomizations []check.Input
	// values are values files that came without a chart.
	values []check.Input
	// charts were named by the user: folders, archives and references. foundCharts were met inside a folder.
	charts, foundCharts []string
	// folders were named by the user and are not charts.
	folders []string
	// stdin is set when it was read. It is among the manifests or the values too.
	stdin *check.Input
}

// finder collects targets, each once however many paths lead to it.
type finder struct {
	targets
	seen map[string]bool
}

func (j *job) findTargets(args []string) (*targets, error) {
	f := &finder{seen: map[string]bool{}}
	if snapshot := j.flags.cluster.file; snapshot != "" {
		// Its pods are the cluster's, even where it lies in a folder that is checked.
		f.seen[realPath(snapshot)] = true
	}
	for _, arg := range args {
		if err := j.addTarget(f, arg); err != nil {
			return nil, err
		}
	}
	if len(args) == 2 && len(f.charts) == 1 && len(f.values) == 1 && len(f.folders) == 0 {
		hint := fmt.Sprintf("helm-affinity: %s is checked alone; put -f before it to judge it through the chart", f.values[0].Name)
		j.tell([]byte(report.Escape(hint)+"\n"), false)
	}
	return &f.targets, nil
}

func (j *job) addTarget(f *finder, arg string) error {
	if arg == "-" {
		return f.addStdin(j.stdin)
	}
	info, err := os.Stat(arg)
	switch {
	case err != nil && j.flags.chart.isReference(arg):
		f.charts = append(f.charts, arg)
		return nil
	case err != nil:
		return unreadable(arg, err)
	}
	if chart, ok := chartOf(arg, info); ok {
		if f.isNew(realPath(chart)) {
			f.charts = append(f.charts, chart)
		}
		return nil
	}
	if info.IsDir() {
		f.folders = append(f.folders, arg)
		return f.addFolder(arg)
	}
	if !f.isNew(realPath(arg)) {
		return nil
	}
	source, err := readFile(arg)
	if err == nil {
		f.add(source, classifyNamed(source))
	}
	return err
}

func (f *finder) addStdin(stdin *os.File) error {
	if f.stdin != nil {
		return nil
	}
	source, err := readSource(stdinName, stdin)
	if err == nil {
		f.stdin = &source
		f.add(source, classifyNamed(source))
	}
	return err
}

func (f *finder) addFolder(folder string) error {
	enter := func(path string) bool {
		if !isChart(path) {
			return true
		}
		if f.isNew(realPath(path)) {
			f.foundCharts = append(f.foundCharts, path)
		}
		return false
	}
	return walkYAML(folder, enter, func(path, resolved string) error {
		if !f.isNew(resolved) {
			return nil
		}
		source, err := readFile(path)
		if err == nil {
			f.add(source, classifyFound(source))
		}
		return err
	})
}

func (f *finder) add(source check.Input, kind content) {
	switch kind {
	case manifestContent:
		f.manifests = append(f.manifests, source)
	case kustomizationContent:
		f.kustomizations = append(f.kustomizations, source)
	case valuesContent:
		f.values = append(f.values, source)
	case otherContent:
	}
}

func (f *finder) isNew(resolved string) bool {
	isNew := !f.seen[resolved]
	f.seen[resolved] = true
	return isNew
}

// chartOf gives the chart that a path is, or that it is a part of and cannot be judged without.
func chartOf(path string, info fs.FileInfo) (string, bool) {
	if info.IsDir() && isChart(path) || strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz") {
		return path, true
	}
	for part := filepath.Clean(path); part != filepath.Dir(part); part = filepath.Dir(part) {
		name := filepath.Base(part)
		if (name == "templates" || name == chartFile || name == "values.yaml") && isChart(filepath.Dir(part)) {
			return filepath.Dir(part), true
		}
	}
	return "", false
}

const chartFile = "Chart.yaml"

func isChart(folder string) bool { return isRegularFile(filepath.Join(folder, chartFile)) }
