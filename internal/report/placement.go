package report

import (
	"fmt"

	"github.com/helm-affinity/helm-affinity/rules"
)

// placements shows where each workload's pods land.
func (p *printer) placements(workloads []rules.Workload) {
	for _, workload := range workloads {
		p.line(plain, fmt.Sprint(workload))
	}
}
