#!/bin/sh
# Shows a broken chart found and fixed through real Helm. It needs no cluster and changes only a temporary copy.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$root/examples/stringified" "$scratch/chart"
cd "$scratch"
mv chart/my-values.yaml .
PATH="$root/bin:$(dirname "$(command -v "${HELM3:-helm}")"):$PATH"

# step CODE TITLE COMMAND... runs a command that has to exit with CODE.
step() {
  want=$1
  printf '\n# %s\n' "$2"
  shift 2
  printf '$ %s\n' "$*"
  "$@" 2>&1 && got=0 || got=$?
  [ "$got" = "$want" ] || { echo "demo: exit code $got, not $want" >&2; exit 1; }
}

step 0 "The values give affinity as text" cat my-values.yaml
step 0 "Helm sees nothing wrong" helm lint --strict chart -f my-values.yaml
step 1 "The post-renderer stops the release" helm template shop chart -f my-values.yaml --post-renderer helm-affinity
step 0 "With --fix it repairs the manifests on their way" helm-affinity template shop chart -f my-values.yaml --fix
step 1 "check finds the line that caused it" helm-affinity check chart -f my-values.yaml
step 0 "fix repairs it there" helm-affinity fix chart -f my-values.yaml
step 0 "The values are now right" cat my-values.yaml
