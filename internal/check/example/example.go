// Package example writes the YAML that the examples of several rules share.
package example

import (
	"fmt"
	"strings"
)

// The usual fields of a term about other pods.
const (
	OwnPods = "labelSelector: {matchLabels: {app: web}}"
	ByHost  = "topologyKey: kubernetes.io/hostname"
)

// AntiAffinity gives one required term with these fields.
func AntiAffinity(fields ...string) string {
	return `affinity:
  podAntiAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      - ` + strings.Join(fields, "\n        ") + "\n"
}

// NodeTerms gives a required node affinity.
func NodeTerms(terms ...string) string {
	return `affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
        - ` + strings.Join(terms, "\n        - ") + "\n"
}

// NodeTerm gives one required node term, whose list is matchExpressions or matchFields.
func NodeTerm(list string, requirements ...string) string {
	const item = "\n            - "
	return NodeTerms(list + ":" + item + strings.Join(requirements, item))
}

// PreferredNodes gives one preferred node term.
func PreferredNodes(weight int, expression string) string {
	return fmt.Sprintf(`affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: %d
        preference:
          matchExpressions:
            - %s
`, weight, expression)
}

// Spread gives a hard spread over zones, with any further fields.
func Spread(maxSkew int, more ...string) string {
	fields := append([]string{"topologyKey: topology.kubernetes.io/zone", "whenUnsatisfiable: DoNotSchedule", OwnPods}, more...)
	return fmt.Sprintf("topologySpreadConstraints:\n  - maxSkew: %d\n    %s\n", maxSkew, strings.Join(fields, "\n    "))
}

// CRD gives a CRD whose spec has one field, and the head of a resource of that kind.
func CRD(field string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: queues.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                ` + field + `
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: main}
`
}
