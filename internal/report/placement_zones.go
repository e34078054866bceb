package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

const (
	legend = "● new pod   ○ old pod   × rejected node   · open node   The picture is one likely outcome."

	maxZones     = 8
	maxZoneNodes = 6
	// maxDots is the most pods drawn one by one.
	maxDots = 4
	// pictureWidth is where a zone's row of nodes wraps.
	pictureWidth = 100
)

// zones draws a row of nodes for each zone. Where some are left out, those with pods are kept.
func (p *printer) zones(all []finding.Zone) {
	zones, hidden := busiest(all, maxZones, func(z finding.Zone) int { return sumUp(z.Nodes).pods })
	width := 0
	for _, zone := range zones {
		width = max(width, len(zoneName(zone)))
	}
	for _, zone := range zones {
		p.zone(zone, width)
	}
	if len(hidden) > 0 {
		var nodes []finding.Node
		for _, zone := range hidden {
			nodes = append(nodes, zone.Nodes...)
		}
		p.line(dim, fmt.Sprintf("  and %s in %s: %s", finding.Counted(len(nodes), "node"), finding.Counted(len(hidden), "more zone"), sumUp(nodes)))
	}
}

func zoneName(zone finding.Zone) string { return cmp.Or(zone.Name, "(no zone)") }

func (p *printer) zone(zone finding.Zone, nameWidth int) {
	nodes, hidden := busiest(zone.Nodes, maxZoneNodes, func(n finding.Node) int { return n.Replicas + n.Old })
	margin := fmt.Sprintf("  %-*s", nameWidth, "")
	row, used := []string{p.paint(cyan, fmt.Sprintf("  %-*s", nameWidth, zoneName(zone)))}, nameWidth
	for i, node := range nodes {
		width := len(node.Name) + len("  [ x]")
		if i > 0 && used+width > pictureWidth {
			p.painted(row...)
			row, used = []string{margin}, nameWidth
		}
		row, used = append(row, "  [", p.paint(plain, node.Name), " ", p.marks(node), "]"), used+width
	}
	p.painted(row...)
	if len(hidden) > 0 {
		p.line(dim, fmt.Sprintf("%s  and %s: %s", margin, finding.Counted(len(hidden), "more node"), sumUp(hidden)))
	}
}

func (p *printer) marks(node finding.Node) string {
	marks := p.paint(green, dots("●", node.Replicas)) + p.paint(yellow, dots("○", node.Old))
	switch {
	case marks != "":
		return marks
	case node.Rejected:
		return p.paint(red, "×")
	default:
		return p.paint(dim, "·")
	}
}

func dots(dot string, count int) string {
	if count > maxDots {
		return fmt.Sprint(count, dot)
	}
	return strings.Repeat(dot, count)
}

// busiest keeps the order of a list that is within the limit, and else takes those with the most pods.
func busiest[T any](all []T, limit int, pods func(T) int) (shown, hidden []T) {
	if len(all) > limit {
		all = slices.Clone(all)
		slices.SortStableFunc(all, func(a, b T) int { return pods(b) - pods(a) })
	}
	return cut(all, limit)
}

// nodeSum stands for nodes that are not drawn.
type nodeSum struct{ pods, old, rejected, open int }

func sumUp(nodes []finding.Node) nodeSum {
	var sum nodeSum
	for _, node := range nodes {
		sum.pods, sum.old = sum.pods+node.Replicas, sum.old+node.Old
		switch {
		case node.Replicas+node.Old > 0:
		case node.Rejected:
			sum.rejected++
		default:
			sum.open++
		}
	}
	return sum
}

func (s nodeSum) String() string {
	var parts []string
	for i, count := range []int{s.pods, s.old, s.rejected, s.open} {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", []string{"●", "○", "×", "·"}[i]))
		}
	}
	return strings.Join(parts, ", ")
}
