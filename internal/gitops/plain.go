package gitops

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/gitops/release"
	"github.com/helm-affinity/helm-affinity/internal/gitops/repo"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
	"github.com/helm-affinity/helm-affinity/rules"
)

// plain checks the objects themselves, as opposed to the charts that they install. What Kustomize changes
// is judged after the build, since neither a base nor a patch need be complete.
type plain struct {
	sources []rules.Source
	// written and built tell what a source is, by its name.
	written map[string]*repo.File
	built   map[string]*repo.Object
}

func checkPlain(scanned *repo.Repo, opts rules.Options) (*rules.Result, error) {
	p := plain{written: map[string]*repo.File{}, built: map[string]*repo.Object{}}
	for _, file := range scanned.Applied() {
		p.written[file.Name] = file
		p.sources = append(p.sources, rules.Source{Name: file.Name, Data: file.Data})
	}
	for i, object := range scanned.Built {
		// As a name below its file's, it is ignored when the file is.
		name := fmt.Sprintf("%s/%d", object.File().Name, i)
		p.built[name] = object
		p.sources = append(p.sources, rules.Source{Name: name, Data: []byte(manifest.Format(object.Node))})
	}
	result, err := p.checkKnown(opts)
	if err != nil {
		return nil, err
	}

	t := newTracer(opts)
	findings := result.Findings
	result.Findings = nil
	for _, finding := range findings {
		if object := p.built[finding.File]; object != nil {
			if err := t.add(finding, object); err != nil {
				return nil, err
			}
			continue
		}
		if !p.isEditable(finding.File) {
			finding.Fix, finding.Excerpt = suggested(finding.Fix), nil
		}
		result.Findings = append(result.Findings, finding)
	}
	result.Changes = slices.DeleteFunc(result.Changes, func(c rules.Change) bool { return !p.isEditable(c.File) })
	result.Merge(t.result())
	return result, nil
}

func (p *plain) isEditable(name string) bool {
	return p.written[name] != nil && !p.written[name].Encrypted
}

// checkKnown leaves out the findings that rest on something unknown. If one of those was fixed, it checks
// again with them ignored.
func (p *plain) checkKnown(opts rules.Options) (*rules.Result, error) {
	result, err := rules.Check(p.sources, opts)
	if err != nil {
		return nil, err
	}
	var ignore []rules.Ignore
	for _, finding := range result.Findings {
		if finding.Fixed() && p.isGuess(finding) {
			ignore = append(ignore, rules.Ignore{Rule: finding.Rule, File: finding.File, Object: finding.Object.Kind + "/" + finding.Object.Name, Path: finding.Path})
		}
	}
	if ignore != nil {
		opts.Policy.Ignore = slices.Concat(opts.Policy.Ignore, ignore)
		if result, err = rules.Check(p.sources, opts); err != nil {
			return nil, err
		}
	}
	result.Findings = slices.DeleteFunc(result.Findings, p.isGuess)
	return result, nil
}

// isGuess reports whether a finding may not hold once Flux has patched, substituted and decrypted the object.
func (p *plain) isGuess(finding rules.Finding) bool {
	var root *manifest.Node
	var mayBePatched bool
	if object := p.built[finding.File]; object != nil {
		root, mayBePatched = object.Node, object.Partial
	} else if file := p.written[finding.File]; file != nil && file.DocumentAt(finding.Line) != nil {
		root, mayBePatched = file.DocumentAt(finding.Line).Root(), file.Unbuilt
	}
	path := pathOf(finding)
	return mayBePatched && !isInBlock(path) && !isAboutShape(finding) || isUnknown(root, path)
}

func isInBlock(path manifest.Path) bool {
	return slices.ContainsFunc(path, func(step manifest.Step) bool { return schema.RoleOfKey(step.Key).IsPodField() })
}

// isAboutShape reports whether a finding is about what is written, which is as wrong in a patch as in a whole object.
func isAboutShape(finding rules.Finding) bool {
	return slices.Contains([]string{"invalid-yaml", "limit-exceeded", "duplicate-key", "misplaced-key", "misspelt-key", "wrong-type"}, finding.Rule)
}

// pathOf gives the empty path for a finding about a whole document.
func pathOf(finding rules.Finding) manifest.Path {
	path, _ := manifest.ParsePath(finding.Path)
	return path
}

// isUnknown reports whether only the cluster knows what stands at a path.
func isUnknown(root *manifest.Node, path manifest.Path) bool {
	// Keys such as $patch are Kustomize's directives.
	if path.HasPrefix(manifest.Keys("sops")) || strings.HasPrefix(path.LastKey(), "$") || release.IsUnknown(path.String()) {
		return true
	}
	_, value := manifest.At(root, path)
	text := manifest.Text(value)
	// $(NAME) is a variable of Kustomize. A string of several lines is a block of YAML, whatever else it holds.
	return (release.IsUnknown(text) || strings.Contains(text, "$(")) && !strings.Contains(strings.TrimSpace(text), "\n")
}

func suggested(fix *rules.Fix) *rules.Fix {
	if fix == nil {
		return nil
	}
	return &rules.Fix{Safety: rules.Suggestion, Description: fix.Description, Candidates: fix.Candidates}
}
