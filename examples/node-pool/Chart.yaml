apiVersion: v2
name: shop
version: 0.1.0
dependencies:
  - name: cache
    version: 0.1.0
