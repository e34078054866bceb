package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/rules"
)

// targets is what the arguments of a command name, sorted by content.
type targets struct {
	// manifests are the files that hold Kubernetes objects, HelmReleases and Applications among them.
	manifests      []rules.Source
	kustomizations []rules.Source
	// values are values files that came without a chart.
	values []rules.Source
	// charts were named by the user: folders, archives and references. foundCharts were met inside a folder.
	charts, foundCharts []string
	// folders were named by the user and are not charts.
	folders []string
	// stdin is set when it was read. It is among the manifests or the values too.
	stdin *rules.Source
}

// finder collects targets, each once however many paths lead to it.
type finder struct {
	targets
	seen map[string]bool
}

func (j *job) findTargets(args []string) (*targets, error) {
	f := &finder{seen: map[string]bool{}}
	for _, arg := range args {
		if err := j.addTarget(f, arg); err != nil {
			return nil, err
		}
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
	return walkYAML(folder, enter, func(path, real string) error {
		if !f.isNew(real) {
			return nil
		}
		source, err := readFile(path)
		if err == nil {
			f.add(source, classifyFound(source))
		}
		return err
	})
}

func (f *finder) add(source rules.Source, kind content) {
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

func (f *finder) isNew(real string) bool {
	isNew := !f.seen[real]
	f.seen[real] = true
	return isNew
}

// walkYAML visits the YAML and JSON files below a folder, in order. It passes over what is hidden, and it follows
// a link to a file but never to a folder, so that it can neither loop nor wander off.
func walkYAML(folder string, enter func(folder string) bool, visit func(path, real string) error) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return unreadable(folder, err)
	}
	realFolder := realPath(folder)
	for _, entry := range entries {
		name := entry.Name()
		path := filepath.Join(folder, name)
		switch {
		case strings.HasPrefix(name, "."), name == "node_modules":
		case entry.IsDir():
			if enter(path) {
				err = walkYAML(path, enter, visit)
			}
		case !hasYAMLName(name):
		case entry.Type().IsRegular():
			err = visit(path, filepath.Join(realFolder, name))
		case isRegularFile(path):
			err = visit(path, realPath(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func hasYAMLName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name))) || isKustomizationName(name)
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

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// realPath gives the one name that all paths to a file share, or the path itself if there is none.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			return resolved
		}
	}
	return path
}

func unreadable(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
