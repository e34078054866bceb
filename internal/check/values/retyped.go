package values

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/helm-affinity/helm-affinity/internal/chart/rendered"
	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/fix"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/setting"
)

func retypedValueRule() finding.Rule {
	return finding.Rule{
		ID:       "retyped-value",
		Severity: finding.Warning,
		Summary:  "An unquoted value arrives with another spelling",
		Explanation: "Helm reads `yes` as true, `1.10` as 1.1 and `0123` as 83, and a template prints `2000000` as 2e+06. " +
			"The manifest is valid, but it has another label, tag or setting than the one that was meant.",
		Faulty:   "nodeSelector:\n  driver: 1.10\n",
		Repaired: "nodeSelector:\n  driver: \"1.10\"\n",
	}
}

// retyped reports a label that Helm read as a number or a boolean and the chart then quoted, so that it is valid but changed.
func retyped(p *pass, settings []setting.Setting) []issue {
	var issues []issue
	for _, s := range settings {
		for _, leaf := range s.Labels() {
			_, read := manifest.At(s.Node, leaf)
			if s.IsText() || manifest.TypeOf(read) == manifest.String {
				continue
			}
			part, _ := p.Stack.Origin(s.Path.Join(leaf))
			written, reached := manifest.Text(part.Node), labelled(p.Result, manifest.Text(read))
			if written == manifest.Text(read) || len(reached) == 0 {
				continue
			}
			i := newIssue(retypedValueRule(), finding.Warning, part.Place(), fmt.Sprintf("%s is not quoted, so Helm reads it as %s", written, manifest.Text(read)))
			i.about(documentsOf(reached)...)
			i.Effect, i.Advice = "The rule is valid, but it is about another label than the one you wrote.", "Put the value in quotes."
			i.claim = fix.NewClaim(func(after *fix.Trial) bool { return len(labelled(after.Result, written)) > 0 }, fix.Retype(part.Path, finding.Safe))
			issues = append(issues, i)
		}
	}
	return issues
}

// labelled gives the blocks that have a string.
func labelled(r *rendered.Result, text string) []rendered.Block {
	return slices.DeleteFunc(r.Blocks(), func(b rendered.Block) bool { return !rendered.HoldsText(b.Node, strconv.Quote(text)) })
}
