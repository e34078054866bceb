apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: queue
          image: registry.example/queue:1.0
      {{- with .Values.affinity }}
      affinity:
        {{- /* The fault: nindent 6 should be 8. */}}
        {{- toYaml . | nindent 6 }}
      {{- end }}
