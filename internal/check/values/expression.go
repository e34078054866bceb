package values

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

// evaluate gives a value with what its {{ }} stand for in their place.
func (c *checker) evaluate(stack *layer.Stack, path manifest.Path, value *manifest.Node) (*manifest.Node, error) {
	var scalars []*manifest.Node
	var texts []string
	var masks []setting.Mask
	collect := func(n *manifest.Node) {
		if n = manifest.Resolve(n); strings.Contains(manifest.Text(n), "{{") && !slices.Contains(scalars, n) {
			mask := setting.NewMask(manifest.Text(n))
			scalars, masks, texts = append(scalars, n), append(masks, mask), append(texts, mask.InCommentsOnly())
		}
	}
	manifest.Walk(value, func(n *manifest.Node, _ manifest.Path) {
		collect(n)
		for _, entry := range manifest.Entries(n) {
			collect(entry.Key)
		}
	})
	results, err := c.settle(stack, path, texts)
	if err != nil {
		return nil, err
	}
	for i, scalar := range scalars {
		value = manifest.Replace(value, scalar, withText(scalar, masks[i].Restore(results[i])))
	}
	return value, nil
}

// unquoted reports the {{ }} that keep Helm from loading the values. The verdict is that of the quoted values.
func (c *checker) unquoted(v *verdict) []issue {
	r := c.quotingRemedy(v)
	var issues []issue
	for _, place := range v.stack.Unquoted {
		i := unquotedIssue(place, finding.Error)
		if c.reachesOutput(v, place.Path) {
			i.Advice = finding.Sentences("This chart does not evaluate {{ }} here, so quotes are not enough: write out what it stands for.", c.evaluationHint(r))
		}
		i.offer(r)
		issues = append(issues, i)
	}
	return issues
}

func unquotedIssue(place finding.Place, severity finding.Severity) issue {
	i := newIssue(unquotedTemplateRule(), severity, place, fmt.Sprintf("the {{ }} in %s is not quoted, so YAML reads it as a mapping", place.Path.LastKey()))
	i.Effect = "Helm cannot load the values: it evaluates no template in them."
	i.Advice = "Put it in quotes, if the chart passes this value to tpl."
	return i
}

// reachesOutput reports whether the expression at a path is printed with its braces.
func (c *checker) reachesOutput(v *verdict, path manifest.Path) bool {
	_, n := manifest.At(v.stack.Tree, path)
	text := manifest.Text(n)
	if key := path.LastKey(); strings.Contains(key, "{{") {
		text = key
	}
	// Quotes inside it may have been escaped on the way.
	text, _, _ = strings.Cut(strings.ReplaceAll(text, "'", `"`), `"`)
	return text != "" && slices.ContainsFunc(v.documents, func(d *document) bool { return d.MayContain(text) })
}

// quotingRemedy quotes every expression, and writes out those that the chart would not evaluate.
func (c *checker) quotingRemedy(v *verdict) *remedy {
	safety := finding.Safe
	var literal, evaluated []manifest.Path
	for _, place := range v.stack.Unquoted {
		s, inSetting := v.settingAt(place.Path)
		switch printed := c.reachesOutput(v, place.Path); {
		case printed && !inSetting:
			return nil // The braces may be meant for the application.
		case printed && !slices.ContainsFunc(literal, s.Path.HasPrefix):
			literal = append(literal, s.Path)
		case !inSetting:
			safety = finding.Unsafe
		case !printed && !slices.ContainsFunc(evaluated, s.Path.HasPrefix):
			evaluated = append(evaluated, s.Path)
		}
	}
	try := attempt(func(stack *layer.Stack) (proposal, error) {
		quoted, err := stack.Quoted()
		return proposal{stack: quoted, safety: safety, description: "put each {{ }} in quotes"}, err
	})
	for _, path := range literal {
		try = try.then(c.reshape(path, keepForm, true))
	}
	asStrings := try
	for _, path := range evaluated {
		asStrings = asStrings.then(c.reshape(path, asText, false))
	}
	return c.prove(v, func(after *verdict) bool { return c.deliversAll(after, literal) && !after.hasQuotedLabel() }, try, asStrings)
}

// hasQuotedLabel reports whether quotes became part of a label, as they do around an expression that ends in "| quote".
func (v *verdict) hasQuotedLabel() bool {
	return slices.ContainsFunc(v.blocks(), func(b block) bool { return v.hasErrorIn(b) && holdsText(b.node, `"\"`) })
}
