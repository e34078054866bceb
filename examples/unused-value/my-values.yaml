persistance:
  size: 50Gi
nodeSelector:
  disk: ssd
