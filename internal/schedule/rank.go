package schedule

import (
	"math/rand/v2"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// choose picks one of the feasible nodes. It approximates the scheduler's scores: preferences first, and then
// an even spread of the workload's own pods or, given a source of chance, any node.
func (f *filter) choose(feasible []int, ownByNode []int32, chance *rand.Rand) int {
	if len(feasible) == 1 {
		return feasible[0]
	}
	preferred := make([]tally, len(f.replica.preferences))
	for i, p := range f.replica.preferences {
		preferred[i] = f.state.topology(p.key).sum(f.state.count(queriesOf(p.term)))
	}
	best := keepLowest(slices.Clone(feasible), func(node int) int { return f.fits[node].softTaints })
	best = keepLowest(best, func(node int) int {
		weight := f.fits[node].weight
		for i, t := range preferred {
			weight += f.replica.preferences[i].weight * t.at(node)
		}
		return -weight
	})
	if chance != nil {
		return best[chance.IntN(len(best))]
	}
	best = keepLowest(best, func(node int) int { return int(ownByNode[node]) })
	best = keepLowest(best, f.state.topology(corev1.LabelTopologyZone).sum(ownByNode).at)
	slots := f.state.left[corev1.ResourcePods]
	return keepLowest(best, func(node int) int { return -int(slots[node]) })[0]
}

// keepLowest filters the nodes in place.
func keepLowest(nodes []int, cost func(node int) int) []int {
	kept, lowest := nodes[:0], cost(nodes[0])
	for _, node := range nodes {
		switch c := cost(node); {
		case c < lowest:
			kept, lowest = append(kept[:0], node), c
		case c == lowest:
			kept = append(kept, node)
		}
	}
	return kept
}
