apiVersion: v1
kind: ConfigMap
metadata: {name: facts}
data:
  helm: {{ substr 0 2 .Capabilities.HelmVersion.Version }}
  limits: {{ toJson .Values.limits | squote }}
  imported: {{ toJson .Values.imported | squote }}
  chart: {{ kindOf .Chart }}
