package cli

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check/values"
	"github.com/helm-affinity/helm-affinity/internal/layer"
)

// chartFlags are Helm's flags for choosing and rendering a chart.
type chartFlags struct {
	release values.Release
	values  layer.Flags
	files   []string

	repo, version    string
	devel, plainHTTP bool
	probe            bool
}

func (f *chartFlags) register(set *pflag.FlagSet) {
	r := &f.release
	set.StringSliceVarP(&f.files, "values", "f", nil, "values `FILE` for the chart, or - for stdin (repeatable; later ones win)")
	set.StringArrayVar(&f.values.Set, "set", nil, "set `KEY=VALUE`, as Helm does (repeatable)")
	set.StringArrayVar(&f.values.SetString, "set-string", nil, "set `KEY=VALUE` as a string (repeatable)")
	set.StringArrayVar(&f.values.SetJSON, "set-json", nil, "set `KEY=JSON` (repeatable)")
	set.StringArrayVar(&f.values.SetFile, "set-file", nil, "set `KEY=PATH` to the text of a file (repeatable)")
	set.StringArrayVar(&f.values.SetLiteral, "set-literal", nil, "set `KEY=TEXT` verbatim (repeatable)")
	set.StringVar(&r.Name, "release", "", "release `NAME`; with it, a fix can write out a {{ }} that the chart does not evaluate")
	set.StringSliceVarP(&r.APIVersions, "api-versions", "a", nil, "API `VERSION` that the chart finds in .Capabilities (repeatable)")
	set.BoolVar(&r.SkipSchema, "skip-schema-validation", false, "leave the chart's values.schema.json out")
	set.StringVar(&f.repo, "repo", "", "`URL` of the repository to pull the chart from")
	set.StringVar(&f.version, "version", "", "`VERSION` or range of the chart to pull (default: the newest)")
	set.BoolVar(&f.devel, "devel", false, "pull a pre-release if that is the newest")
	set.BoolVar(&f.plainHTTP, "plain-http", false, "pull from an OCI registry without TLS")
	set.BoolVar(&f.probe, "probe", false, "give each scheduling key of the chart a value, and report those that do not arrive")
}

func (f *chartFlags) givesValues() bool {
	r := &f.values
	return len(slices.Concat(f.files, r.Set, r.SetString, r.SetJSON, r.SetFile, r.SetLiteral)) > 0
}

// isReference reports whether a target that is no local path names a chart to fetch: a URL, a name in --repo,
// or "repository/chart". A mistyped path looks like the last, so one that leads into a folder or to a file is not.
func (f *chartFlags) isReference(target string) bool {
	if strings.Contains(target, "://") || f.repo != "" {
		return true
	}
	repository, chart, ok := strings.Cut(target, "/")
	isName := func(name string) bool { return name != "" && name[0] != '.' && !strings.ContainsAny(name, `/\`) }
	local, _ := filepath.Glob(repository)
	return ok && isName(repository) && isName(chart) && len(local) == 0 && !hasYAMLName(chart) && filepath.Ext(chart) != ".tgz"
}

func (f *chartFlags) reference(target string) render.Reference {
	reference := render.Reference{Chart: target, Repo: f.repo, Version: f.version}
	if f.devel {
		reference.Flags = append(reference.Flags, "--devel")
	}
	if f.plainHTTP {
		reference.Flags = append(reference.Flags, "--plain-http")
	}
	return reference
}
