apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: apps
  namespace: flux-system
spec:
  interval: 10m
  prune: true
  path: ./apps/prod
  targetNamespace: shop
  sourceRef:
    kind: GitRepository
    name: flux-system
