package values

import (
	"errors"
	"fmt"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/render"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/check"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// This file holds what follows from the differences between Helm 3 and Helm 4.

func needsHelm4Rule() finding.Rule {
	return finding.Rule{
		ID:       "needs-helm-4",
		Severity: finding.Note,
		Summary:  "Only Helm 4 can install the release",
		Explanation: "Nothing said which Helm installs the release, and Helm 3 fails on it, so it was checked with Helm 4. " +
			"`--helm-version` or the setting `helmVersion` says which. In the example, the chart passes `tolerations` to `tpl`, " +
			"and Helm 3 has no `mustToYaml`.",
		Faulty:   "tolerations: |\n  - {{ dict \"operator\" \"Exists\" | mustToYaml }}\n",
		Repaired: "tolerations: |\n  - {{ dict \"operator\" \"Exists\" | toYaml }}\n",
	}
}

// opened is a release with its values read.
type opened struct {
	renderer *rendered.Renderer
	stack    *layer.Stack
	// notes say why Helm 4 was chosen.
	notes []finding.Finding
}

// open reads a release as its Helm does. If that is not known it is Helm 3, unless only Helm 4 can render the release.
// A *layer.SyntaxError comes with the renderer.
func open(release Release, opts check.Options) (opened, error) {
	first, err := openAs(release, release.Helm, opts)
	if release.Helm != 0 || release.Chart == nil {
		return first, err
	}
	note := finding.Finding{Place: finding.Place{File: release.Chart.String()}, Message: "Helm 3 does not render the chart with these values"}
	var function string
	if errors.Is(err, layer.ErrJSONObject) {
		note.Message = "Helm 3 takes no whole object for --set-json"
	} else if err != nil {
		return first, err
	} else if v, err := first.renderer.Check(first.stack); err != nil || !v.Failed() {
		return first, nil //nolint:nilerr // The diagnosis meets the error again, and hides the secrets in it.
	} else if v.Failure != nil {
		if note.Place = lineOf(v, v.Failure.Template, v.Failure.Line); v.Failure.Helm4Function != "" {
			function = v.Failure.Helm4Function
			note.Message = "Helm 3 has no function " + function
		}
	}
	second, secondErr := openAs(release, render.Helm4, opts)
	if err == nil && function == "" && (secondErr != nil || !second.renders()) {
		return first, nil
	}
	note.Message += ", so the release was checked with Helm 4"
	note.Advice = "Say which Helm installs it, with --helm-version or the setting helmVersion."
	if note = needsHelm4Rule().Finding(note); opts.Policy.Judge(&note) {
		second.notes = append(second.notes, note)
	}
	return second, secondErr
}

func openAs(release Release, helm render.Helm, opts check.Options) (o opened, err error) {
	release.Helm = helm
	if o.renderer, err = rendered.NewRenderer(release, opts); err == nil {
		o.stack, err = release.Open(release.Sources...)
	}
	return o, err
}

func (o opened) renders() bool {
	v, err := o.renderer.Check(o.stack)
	return err == nil && !v.Failed()
}

// laterDocuments reports the values that follow the first document of a file, where they are dropped.
func laterDocuments(v *rendered.Result) (issues []issue) {
	for _, source := range v.Stack.Unread() {
		issues = append(issues, droppedValues(v.Installer, source, v.Stack.Tree)...)
	}
	if v.OwnChart && len(v.Sources) == 0 {
		file := v.Usage.Scopes[0].ValuesFile
		for _, source := range layer.ReadBy(v.Helm, []layer.Source{layer.File(file.Name, file.Data)}) {
			for _, later := range source.Unread() {
				issues = append(issues, droppedValues(v.Installer, later, layer.Tree(v.Usage.Defaults))...)
			}
		}
	}
	return issues
}

// droppedValues reports each setting of an unread document, or else one of its other values.
func droppedValues(installer rendered.Installer, source layer.Source, loaded *manifest.Node) (issues []issue) {
	later, err := layer.Open([]layer.Source{source})
	if err != nil {
		return nil
	}
	reader, effect := "Helm 3", "Helm 3 drops it and all else in that document. Helm 4 merges all documents."
	advice := `Remove the "---", or make two files. ` + installer.AdviseHelm4()
	if installer.ReadsFirstDocuments {
		reader, effect, advice = "Flux", "Flux drops it and all else in that document.", `Remove the "---".`
	}
	report := func(path manifest.Path) {
		message := fmt.Sprintf(`%s stands after a "---", and %s reads only the first document of a values file`, path, reader)
		i := newIssue(unreadValueRule(), finding.Warning, origin.PlaceOf(later, path), message)
		i.Effect, i.Advice, i.Origin.Secrets = effect, advice, later.Secrets().Private()
		i.Origin.InAnyRender = true
		issues = append(issues, i)
	}
	for _, s := range lostSettings(later.Tree, loaded) {
		report(s.Path)
	}
	if len(issues) > 0 {
		return issues
	}
	for _, entry := range manifest.Entries(later.Tree) {
		if !setting.Holds(manifest.Get(loaded, entry.Name), entry.Value) {
			report(manifest.Keys(entry.Name))
			break
		}
	}
	return issues
}
