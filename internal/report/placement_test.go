package report

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/helm-affinity/helm-affinity/internal/finding"
)

func TestLargeClusterFitsAScreen(t *testing.T) {
	w := finding.Workload{Kind: "Deployment", Namespace: "shop", Name: "web\x1b[2J", Replicas: 1001, Scheduled: new(1000), Pending: 1}
	for group := range 20 {
		zone, rejection := finding.Zone{Name: fmt.Sprint("zone-", group)}, finding.Rejection{Reason: fmt.Sprint("reason ", group)}
		for i := range 250 {
			node := finding.Node{Name: fmt.Sprint("node-", group, "-", i), Replicas: i / 200, Rejected: true}
			zone.Nodes = append(zone.Nodes, node)
			rejection.Nodes = append(rejection.Nodes, finding.RejectedNode{Name: node.Name, Obstacle: fmt.Sprint("pod ", i%50)})
		}
		w.Zones, w.Rejections = append(w.Zones, zone), append(w.Rejections, rejection)
	}
	p := printer{out: new(bytes.Buffer)}
	p.placements([]finding.Workload{w})
	text := p.out.String()
	for _, want := range []string{
		`Deployment shop/web\x1b[2J: 1000 of 1001 pods placed`,
		"zone-0  [node-0-200 ●]",
		"and 244 more nodes: 44 ●, 200 ×",
		"and 3000 nodes in 12 more zones: 600 ●, 2400 ×",
		"node-0-0, node-0-50, node-0-100 and 2 more: pod 0",
		"3500 nodes for 14 other reasons",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	if lines := strings.Count(text, "\n"); lines > 65 {
		t.Errorf("%d lines:\n%s", lines, text)
	}
}
