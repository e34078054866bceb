# kustomize build --enable-alpha-plugins --enable-exec .
resources:
  - deployment.yaml
transformers:
  - helm-affinity.yaml
