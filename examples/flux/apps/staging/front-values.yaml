nodeSelector:
  pool: ${NODE_POOL}
