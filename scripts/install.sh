#!/bin/sh
# Helm runs this after it installs or updates the plugin. A release archive carries the binary; source is built.
# On Windows it runs in the sh that comes with Git.
set -eu
cd "$(dirname "$0")/.."

if [ -f go.mod ]; then
  if ! command -v go >/dev/null; then
    echo "helm-affinity: building from source needs Go (https://go.dev/dl), and there is none on PATH." >&2
    echo "Run 'helm plugin uninstall affinity', then install again with Go, or from a release archive, which needs none." >&2
    exit 1
  fi
  echo "Building helm-affinity; the first build takes a few minutes."
  CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w' -o "bin/helm-affinity$(go env GOEXE)" .
fi

if ! bin/helm-affinity version; then
  echo "helm-affinity: the binary does not run here. Is this the archive for $(uname -sm)?" >&2
  exit 1
fi
echo "Try: helm affinity check ./chart -f values.yaml"
