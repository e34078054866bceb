apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: web
      image: web:1
  nodeSelector: {{ toJson .Values.nodeSelector }}
