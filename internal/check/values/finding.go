package values

import (
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/layer"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
)

// Rules lists those about values.
func Rules() []finding.Rule {
	return []finding.Rule{
		invalidValuesRule(), unquotedTemplateRule(), RenderFailureRule(), unreadValueRule(), overwrittenValueRule(),
		misdirectedValueRule(), unknownPresetRule(), keptDefaultRule(), retypedValueRule(),
	}
}

func newIssue(rule finding.Rule, severity finding.Severity, place finding.Place, message string) issue {
	i := issue{Finding: rule.Finding(finding.Finding{Severity: severity, Message: message})}
	i.moveTo(place)
	return i
}

// moveTo points the finding at a value.
func (i *issue) moveTo(place finding.Place) { i.Place, i.Origin.Cause = place, finding.InValues }

// about names the object that a finding concerns: the first of those that have the fault and do not ignore it.
func (i *issue) about(documents ...*document) {
	d := documents[max(0, slices.IndexFunc(documents, func(d *document) bool { return !finding.Lists(finding.IgnoredBy(d.root()), i.Rule) }))]
	i.Object, i.Template, i.Origin.Ignored = d.object(), shortName(d.Template), finding.IgnoredBy(d.root())
}

func documentsOf(blocks []block) []*document {
	documents := make([]*document, len(blocks))
	for i, b := range blocks {
		documents[i] = b.document
	}
	return documents
}

// placeOf says where the user gave the value at a path.
func placeOf(stack *layer.Stack, path manifest.Path) finding.Place {
	part, ok := stack.Origin(path)
	if !ok {
		return finding.Place{Path: path}
	}
	return part.Place()
}

// spell writes a path for a message. A key with dots in it is quoted, which is how a values file could have it.
func spell(path manifest.Path) string {
	return strings.TrimPrefix(strings.NewReplacer(`["`, `."`, `"]`, `"`).Replace(path.String()), ".")
}
