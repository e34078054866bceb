apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: queue
spec:
  interval: 10m
  releaseName: queue
  chart:
    spec:
      chart: ./charts/queue
      sourceRef:
        kind: GitRepository
        name: flux-system
        namespace: flux-system
  # These values are right. The fault is in the chart.
  values:
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - key: disk
                  operator: In
                  values: [ssd]
