apiVersion: helm-affinity/v1
kind: Check
metadata:
  name: affinity
  annotations:
    config.kubernetes.io/function: |
      exec:
        path: helm-affinity
spec:
  fix: true
  kubeVersion: "1.34"
