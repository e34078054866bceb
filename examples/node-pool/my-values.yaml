global:
  nodeSelector:
    pool: infra
