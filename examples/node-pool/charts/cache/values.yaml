nodeSelector: {}
tolerations:
  - key: slow-disk
    operator: Exists
