# Needs `helm affinity setup` once. The same file serves Helm 3 and Helm 4.
helmDefaults:
  postRenderer: helm-affinity
  postRendererArgs:
    - --fix

releases:
  - name: shop
    chart: ../wrong-indent
    values:
      - ../wrong-indent/my-values.yaml
