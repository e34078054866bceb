replicas: 1
affinity: {}
