replicas: 1
affinity: {}
nodeSelector: {}
tolerations: []
