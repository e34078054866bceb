apiVersion: v2
name: shop
description: What Helm 3 and Helm 4 render differently, and what each does with a subchart
version: 1.0.0
dependencies:
  - name: queue
    version: 1.0.0
    alias: jobs
    import-values: [{child: shared, parent: imported}]
  - name: queue
    version: 1.0.0
    alias: mail
    condition: mail.enabled
