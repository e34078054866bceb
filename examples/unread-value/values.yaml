web:
  affinity: {}
