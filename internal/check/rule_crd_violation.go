package check

import (
	"slices"

	"github.com/helm-affinity/helm-affinity/internal/finding"
	"github.com/helm-affinity/helm-affinity/internal/manifest"
	"github.com/helm-affinity/helm-affinity/internal/schema"
)

func crdViolationRule() Rule {
	return Rule{Rule: finding.Rule{
		ID:       "crd-violation",
		Severity: finding.Error,
		Summary:  "A custom resource breaks a constraint of its CRD",
		Explanation: "The resource is pruned, defaulted and validated with the API server's own library: ranges, lengths, " +
			"patterns, formats, unique list items and CEL rules. Rules that compare with the stored object are not run.",
		Faulty:   exampleCRD(`size: {type: integer, maximum: 9}`) + "spec: {size: 12}\n",
		Repaired: exampleCRD(`size: {type: integer, maximum: 9}`) + "spec: {size: 9}\n",
	}, checkObject: checkAgainstCRD}
}

func checkAgainstCRD(o *object, rule *Rule) {
	if o.definition == nil {
		return
	}
	problems, err := o.definition.Validate(o.root)
	if err != nil {
		o.definitionErr = err
	}
	for _, problem := range problems {
		if problem.Shape && o.hasMisfitNear(problem.Path) {
			continue
		}
		o.report(rule, problem.Path, finding.Finding{
			Message: nameOf(problem.Path) + " breaks a rule of its CRD: " + problem.Detail,
			Effect:  o.rejection(false),
		})
	}
}

// hasMisfitNear reports whether a fault of shape, which has its own finding, lies on a path or below it.
func (o *object) hasMisfitNear(path manifest.Path) bool {
	return slices.ContainsFunc(o.misfits, func(m schema.Misfit) bool {
		refused := m.Problem == schema.WrongType || m.Problem == schema.MissingField || m.Problem == schema.NotInEnum
		return refused && (m.Path.HasPrefix(path) || path.HasPrefix(m.Path))
	})
}

// exampleCRD gives a CRD whose spec has one field, and the head of a resource of that kind.
func exampleCRD(field string) string {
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
