apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queues.example.com
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Queue, plural: queues}
  versions:
  - name: v1alpha1
    served: false
    storage: false
    schema:
      openAPIV3Schema: {type: object}
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-validations:
        - {rule: "!self.metadata.name.startsWith('system')", message: the name is reserved}
        properties:
          status:
            type: object
            properties:
              ready: {type: integer, minimum: 0}
          spec:
            type: object
            required: [size, note]
            x-kubernetes-validations:
            - {rule: "!has(self.spare) || self.spare < self.size", message: spare must be below size, fieldPath: .spare}
            - {rule: "self.size >= oldSelf.size", message: size cannot shrink}
            properties:
              size: {type: integer, default: 3, maximum: 9}
              spare: {type: integer}
              note: {type: string, nullable: true, maxLength: 8}
              mode: {type: string, enum: [fast, safe]}
              since: {type: string, format: date-time}
              port:
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
              store:
                type: object
                oneOf: [{required: [disk]}, {required: [bucket]}]
                properties:
                  disk: {type: string}
                  bucket: {type: string}
              limits:
                type: object
                additionalProperties:
                  type: string
                  pattern: ^[0-9]+$
                  x-kubernetes-validations: [{rule: "self != '0'", message: must not be zero}]
              listeners:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  x-kubernetes-validations: [{rule: "self.name != 'admin'", message: admin is reserved}]
                  properties:
                    name: {type: string}
              extra:
                type: object
                x-kubernetes-preserve-unknown-fields: true
              affinity:
                type: object
                properties:
                  enabled: {type: boolean}
                  nodeSelector:
                    type: object
                    additionalProperties: {type: string}
                  additionalPodAntiAffinity: &rules
                    type: object
                    properties:
                      requiredDuringSchedulingIgnoredDuringExecution:
                        type: array
                        items:
                          type: object
                          properties:
                            topologyKey: {type: string}
              placement:
                type: object
                properties:
                  podAffinity: *rules
                  podAntiAffinity: *rules
