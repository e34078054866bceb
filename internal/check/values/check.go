// Package values judges values by what their chart makes of them. It renders the chart, traces each fault
// in the render to the value that caused it, finds the values that go nowhere, and proves each fix with a new render.
package values

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// Release is a chart with the values that it is installed with.
type Release struct {
	// Chart may be nil: then the values are checked alone, with warnings only.
	Chart *render.Chart
	// Name is the release name. With none, no {{ }} is evaluated into a fix.
	Name        string
	APIVersions []string
	// Sources are in order of priority, lowest first.
	Sources []layer.Source
	// PostRender, if set, changes the manifests of each render before they are checked. It must keep their Template.
	PostRender func([]render.Manifest) ([]render.Manifest, error)
	// Unknowns makes a scalar that holds ${var} or ENC[...] cause no finding.
	Unknowns bool
	// SkipSchema leaves values.schema.json out, as Helm's --skip-schema-validation does.
	SkipSchema bool
	// OwnChart says that a chart in a folder is the user's to edit. With no Sources, its values.yaml is then fixed.
	OwnChart bool
}

// checker holds what stays the same over the renders of one check.
type checker struct {
	Release
	opts    check.Options
	install render.Install
	chart   *outline
	markers setting.Markers
	// verdicts keeps a fix's proof, which is also the next round's first render.
	verdicts map[*layer.Stack]*verdict
	// searches counts the values for which this diagnosis has looked for a remedy.
	searches int
	// probing is set while the values are our own samples, which need no remedy.
	probing bool
	// inDefaults is set while the values are the chart's own, of which most are unread on purpose.
	inDefaults bool
}

// issue is a finding with what it takes to act on it.
type issue struct {
	finding.Finding
	remedy *remedy
	// blamed is the document at fault, when the fault is the chart's own.
	blamed *document
}

// diagnosis is all that is wrong with one state of the values.
type diagnosis struct {
	*verdict
	issues []issue
}

// Check is safe for concurrent use. A fault in the values is a finding; an error means that the release
// could not be checked.
func Check(release Release, opts check.Options) (*Outcome, error) {
	c, err := newChecker(release, opts)
	if err != nil {
		return nil, err
	}
	stack, err := layer.Open(release.Sources)
	if syntax, ok := errors.AsType[*layer.SyntaxError](err); ok {
		return c.conclude(&diagnosis{&verdict{}, []issue{c.unparsable(syntax)}}, nil), nil
	} else if err != nil {
		return nil, err
	}
	first, err := c.diagnose(stack)
	if err != nil {
		return nil, cmp.Or(c.stopped(), errors.New(stack.Secrets().Private().Hide(err.Error())))
	}
	if c.OwnChart && c.Chart.IsFolder() && len(c.Sources) == 0 && len(first.issues) > 0 {
		if own, again := c.withDefaultsAsValues(); again != nil {
			c, first = own, again
		}
	}
	outcome := c.conclude(c.fix(first))
	return outcome, c.stopped()
}

// withDefaultsAsValues diagnoses the chart with its values.yaml given as a source, which can be edited.
func (c *checker) withDefaultsAsValues() (*checker, *diagnosis) {
	file := c.chart.scopes[0].ValuesFile
	stack, err := layer.Open([]layer.Source{layer.File(file.Name, file.Data)})
	if err != nil {
		return nil, nil
	}
	own := *c
	if own.Chart, err = c.Chart.WithDefaults(); err != nil {
		return nil, nil
	}
	own.chart, own.inDefaults = newOutline(own.Chart), true
	d, _ := own.diagnose(stack)
	return &own, d
}

func newChecker(release Release, opts check.Options) (*checker, error) {
	version := schema.Newest
	if opts.KubeVersion != "" {
		var err error
		if version, err = schema.ParseVersion(opts.KubeVersion); err != nil {
			return nil, err
		}
	}
	c := &checker{Release: release, opts: opts, verdicts: map[*layer.Stack]*verdict{}}
	c.install = render.Install{
		Name:           release.Name,
		Namespace:      opts.Namespace,
		KubeVersion:    cmp.Or(opts.KubeVersion, fmt.Sprintf("v1.%d.0", int(schema.Newest))),
		AssumedVersion: opts.KubeVersion == "",
		// An install sees all that the cluster serves, where `helm template` leaves out some groups and every kind.
		APIVersions: slices.Concat(schema.Served(version), release.APIVersions),
	}
	if release.Chart != nil {
		c.chart = newOutline(release.Chart)
	}
	return c, nil
}

func (c *checker) diagnose(stack *layer.Stack) (*diagnosis, error) {
	if c.Chart == nil {
		return c.diagnoseAlone(stack)
	}
	c.searches = 0
	v, err := c.judge(stack)
	if err != nil {
		return nil, err
	}
	d := &diagnosis{verdict: v}
	switch {
	case len(stack.Unquoted) > 0:
		d.issues = c.unquoted(v)
	case v.failed():
		// An empty component fails most templates, and its keys beside it say why it is empty.
		if d.issues, _ = c.orphans(v); !slices.ContainsFunc(d.issues, func(i issue) bool { return i.remedy != nil }) {
			if d.issues, err = c.explainFailure(v); err != nil {
				return nil, err
			}
		}
	default:
		d.issues = c.inspect(v)
	}
	d.issues = c.applyPolicy(d.issues)
	return d, nil
}

// inspect finds what is wrong with a render that succeeded.
func (c *checker) inspect(v *verdict) []issue {
	c.traceObstacles(v)
	traced, faulty := c.trace(v)
	if c.inDefaults {
		return traced
	}
	orphans, keys := c.orphans(v)
	sound := slices.DeleteFunc(slices.Clone(v.settings), func(s setting.Setting) bool {
		return faulty[s.Path.String()] || slices.ContainsFunc(keys, s.Path.HasPrefix)
	})
	lost, overwritten := c.followSettings(v, sound)
	// The duplicate key is the same fault, seen from the chart's side.
	traced = slices.DeleteFunc(traced, func(i issue) bool { return i.Class == finding.RepeatedKey && overwritten[i.blamed.id()] })
	return slices.Concat(traced, orphans, lost, c.dottedKeys(v), c.retyped(v, sound), c.keptDefaults(v), c.neverLoaded(v))
}

// applyPolicy comes before any fix, since what is ignored is not fixed either.
func (c *checker) applyPolicy(issues []issue) []issue {
	var kept []issue
	for _, i := range issues {
		if c.opts.Policy.Judge(&i.Finding) {
			kept = append(kept, i)
		}
	}
	return kept
}

// stopped gives the limit that the chart has passed, or why else it renders no more. An experiment that fails is
// passed over, so without this a part of a check could pass for the whole.
func (c *checker) stopped() error {
	if c.Chart == nil {
		return nil
	}
	return c.Chart.Err()
}
