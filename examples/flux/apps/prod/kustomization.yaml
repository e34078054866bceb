apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - queue.yaml
patches:
  - path: front-patch.yaml
generatorOptions:
  disableNameSuffixHash: true
configMapGenerator:
  - name: front-values
    files:
      - values.yaml=front-values.yaml
