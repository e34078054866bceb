package values

import (
	"fmt"
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/chart/origin"
	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

func misdirectedValueRule() finding.Rule {
	return finding.Rule{
		ID:       "misdirected-value",
		Class:    finding.Misdirected,
		Severity: finding.Warning,
		Summary:  "The chart gives a valid value to the wrong workload, or renders it in the wrong place",
		Explanation: "The fault is the template's. In the example, the chart's worker reads `api.nodeSelector` and its API reads " +
			"`worker.nodeSelector`; until that is mended, give both keys the value.",
		Faulty:   "worker:\n  nodeSelector:\n    pool: batch\n",
		Repaired: "worker:\n  nodeSelector:\n    pool: batch\napi:\n  nodeSelector:\n    pool: batch\n",
	}
}

// misdirected reports a component's setting that reaches only the pods of another component, while its own are rendered.
func misdirected(v *rendered.Result, s setting.Setting, blocks []rendered.Block) []issue {
	component := s.Path.Parent()
	if len(blocks) == 0 || len(component) == 0 || slices.ContainsFunc(blocks, func(b rendered.Block) bool { return rendered.MayBelongTo(b.Document, component.LastKey()) }) {
		return nil
	}
	workloads := v.Workloads()
	own := slices.IndexFunc(workloads, func(d *rendered.Document) bool { return rendered.IsNamedFor(d, component.LastKey()) })
	if own < 0 {
		return nil
	}
	isAnothers := func(b rendered.Block) bool {
		return slices.ContainsFunc(v.Usage.Declared(), func(other setting.Setting) bool {
			sibling := other.Path.Parent()
			return other.Role == s.Role && len(sibling) == len(component) && sibling.HasPrefix(component.Parent()) && rendered.IsNamedFor(b.Document, sibling.LastKey())
		})
	}
	if slices.ContainsFunc(blocks, func(b rendered.Block) bool { return !isAnothers(b) }) {
		return nil
	}
	got, wanted := blocks[0].Document, workloads[own].Object()
	i := newIssue(misdirectedValueRule(), finding.Warning, origin.PlaceOf(v.Stack, s.Path), fmt.Sprintf("the chart gives %s to %s, and not to %s", s.Path, got.Object(), wanted))
	i.about(documentsOf(blocks)...)
	i.Advice = "The template reads another component's key."
	return []issue{i}
}

func damagedByTemplate(v *rendered.Result, s setting.Setting, f rendered.Fault) issue {
	i := newIssue(misdirectedValueRule(), finding.Warning, origin.PlaceOf(v.Stack, s.Path), fmt.Sprintf("%s is valid, but the chart does not render it as it is written", s.Path))
	i.about(f.Document)
	i.Origin.Others = []finding.Finding{atTemplate(v.Usage, f).Finding}
	i.Advice = "The fault is the template's. Until it is mended, a post-renderer can repair the manifests."
	return i
}
