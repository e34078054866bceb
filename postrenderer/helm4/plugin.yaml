# Helm 4 runs a post-renderer only as a plugin of this type. `helm affinity setup` links this folder into place.
apiVersion: v1
type: postrenderer/v1
name: helm-affinity
version: 0.1.0
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: ${HELM_PLUGIN_DIR}/../../bin/helm-affinity
    - os: windows
      command: ${HELM_PLUGIN_DIR}\..\..\bin\helm-affinity.exe
