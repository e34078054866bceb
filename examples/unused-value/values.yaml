web:
  replicas: 1
  nodeSelector: {}
persistence:
  size: 1Gi
