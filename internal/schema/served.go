package schema

import (
	"slices"
	"strings"
)

// Served lists the stable APIs of a version as Helm discovers them in a cluster: "apps/v1" and "apps/v1/Deployment".
func Served(v Version) []string {
	var apis []string
	for line := range strings.Lines(kindTable) {
		kind, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if r := parseRow(rest); r.span.Contains(v) && stability(r.name) == stability("v1") && !strings.HasSuffix(kind, "List") {
			apis = append(apis, r.name, r.name+"/"+kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}
