package rules

func nullFieldRule() Rule {
	return Rule{
		ID:       "null-field",
		Severity: Warning,
		Summary:  "A custom resource has a null that its CRD does not allow",
		Explanation: "Client-side apply drops the null, but server-side apply refuses it. The fix deletes the key, and the " +
			"wrappers that this empties. It never writes `{}`.",
		Faulty: `apiVersion: apiextensions.k8s.io/v1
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
            spec: {type: object, properties: {size: {type: integer}, owner: {type: string}}}
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: main}
spec:
  size: 3
  owner: null
`,
		Repaired: `apiVersion: apiextensions.k8s.io/v1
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
            spec: {type: object, properties: {size: {type: integer}, owner: {type: string}}}
---
apiVersion: example.com/v1
kind: Queue
metadata: {name: main}
spec:
  size: 3
`,
	}
}
