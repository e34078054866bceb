package schema

import (
	"slices"
	"strings"
)

// Lifetime gives the versions that serve a built-in kind under an API version. It reports false for any other kind.
// From is zero for what Oldest already had.
func Lifetime(apiVersion, kind string) (Span, bool) {
	for r := range rows(kindTable, kind) {
		if r.name == apiVersion {
			return r.span, true
		}
	}
	return Span{}, false
}

// Successor gives the API version that v serves in place of another, the most stable if there are several, or "".
func Successor(v Version, apiVersion, kind string) string {
	group, _, _ := strings.Cut(apiVersion, "/")
	best := ""
	for r := range rows(kindTable, kind) {
		// The kinds of "extensions" each moved to a group of their own.
		related := group == "extensions" || strings.HasPrefix(r.name, group+"/")
		if related && r.name != apiVersion && r.span.Contains(v) && stability(r.name) >= stability(best) {
			best = r.name
		}
	}
	return best
}

func stability(apiVersion string) int {
	switch {
	case apiVersion == "" || strings.Contains(apiVersion, "alpha"):
		return 0
	case strings.Contains(apiVersion, "beta"):
		return 1
	default:
		return 2
	}
}

// removedWorkload gives the way down to the scheduling fields of a workload whose schema is
// not embedded, or nil for another kind. Those fields have not changed since.
func removedWorkload(v Version, kind string) *Type {
	switch kind {
	case "DaemonSet", "Deployment", "ReplicaSet", "StatefulSet":
		return withSpec(workloadSpec(v))
	case "CronJob":
		return withSpec(Corridor(map[string]*Type{"jobTemplate": withSpec(workloadSpec(v))}))
	default:
		return nil
	}
}

func workloadSpec(v Version) *Type {
	containers := &Type{Kind: List, Elem: Corridor(nil)}
	pod := Corridor(PodBlocks(v))
	pod.Role, pod.Fields["containers"], pod.Fields["initContainers"] = PodSpec, containers, containers
	return Corridor(map[string]*Type{"template": withSpec(pod)})
}

func withSpec(spec *Type) *Type {
	return Corridor(map[string]*Type{"metadata": Corridor(nil), "spec": spec})
}

// Served lists the APIs that a version has switched on, as Helm discovers them in a cluster: "apps/v1" and "apps/v1/Deployment".
func Served(v Version) []string {
	var apis []string
	for line := range strings.Lines(kindTable) {
		kind, rest, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		if r := parseRow(rest); r.span.Contains(v) && isOnByDefault(r.name, r.span) && !strings.HasSuffix(kind, "List") {
			apis = append(apis, r.name, r.name+"/"+kind)
		}
	}
	slices.Sort(apis)
	return slices.Compact(apis)
}

// isOnByDefault holds for stable APIs, and for the betas from before new ones were switched off. The last of those went in 1.32.
func isOnByDefault(apiVersion string, span Span) bool {
	const lastOldBeta = 32
	return stability(apiVersion) == stability("v1") || stability(apiVersion) == stability("v1beta1") && span.Until != 0 && span.Until <= lastOldBeta
}
