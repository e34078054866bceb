# Both skip a hook with an event that they do not know.
{{- range list "crd-install" "pre-install, Post-Upgrade" "pre-install,test-failure" "test-success" "" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: hook
  annotations: {helm.sh/hook: {{ quote . }}}
{{- end }}
