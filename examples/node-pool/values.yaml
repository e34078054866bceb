global:
  nodeSelector: {}
  tolerations: []
web:
  nodeSelector: {}
  tolerations: []
  affinity: {}
worker:
  enabled: false
migrate:
  nodes:
    kubernetes.io/os: linux
  tolerations: []
