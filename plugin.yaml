# Helm 3 and Helm 4 both load this older form. Helm 4's post-renderer is a second plugin, in postrenderer/helm4.
name: affinity
version: 0.1.0
usage: find and fix broken affinity in charts, values and manifests
description: Find and fix broken affinity in charts, values and manifests.
platformCommand:
  - command: ${HELM_PLUGIN_DIR}/bin/helm-affinity
  - os: windows
    command: ${HELM_PLUGIN_DIR}\bin\helm-affinity.exe
platformHooks:
  install: &install
    - command: ${HELM_PLUGIN_DIR}/scripts/install.sh
    - os: windows
      command: ${HELM_PLUGIN_DIR}\scripts\install.cmd
  update: *install
