package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/place"
)

// Plan gives what the place command says beside its values. The declarer is the object that they go into, if there is one.
func Plan(plan *place.Plan, declarer string) []byte {
	lines := slices.Concat(plan.Remarks, plan.Left)
	if plan.NeedsPatch {
		lines = append(lines, "Where no key will do, say where the pods belong under placement in .helm-affinity.yaml. The post-renderer with --fix "+
			"then adds what is missing; for Flux, `fix --unsafe-fixes` writes a patch. Helm 3 shows a post-renderer no hooks.")
	}
	placed := fmt.Sprintf("%d of %s", plan.Placed, finding.Counted(plan.Placed+len(plan.Left), "workload"))
	switch {
	case plan.Placed+len(plan.Left) == 0:
		lines = append(lines, "The release has no workload to place.")
	case plan.Values == nil && len(plan.Left) > 0:
		lines = append(lines, "No values were found that help. As it is, the release has "+placed+" in place.")
	case plan.Values == nil:
		lines = append(lines, "There is nothing to add: the release has "+placed+" in place.")
	case declarer != "":
		lines = append(lines, "These values place "+placed+". Merge them into the values of "+declarer+"; a list replaces the one that is there.")
	default:
		lines = append(lines, "These values place "+placed+". Give them to Helm as the last -f.")
	}
	return Message(strings.Join(lines, "\n"))
}
