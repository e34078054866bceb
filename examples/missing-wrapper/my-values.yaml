affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        topologyKey: kubernetes.io/hostname
        labelSelector:
          matchLabels:
            app: shop
