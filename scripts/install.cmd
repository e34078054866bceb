@echo off
rem Helm runs this after it installs or updates the plugin. A release archive carries the binary; source is built.
setlocal
cd /d "%~dp0.."

if not exist go.mod goto verify
where /q go
if errorlevel 1 (
  echo helm-affinity: building from source needs Go, from https://go.dev/dl, and there is none on PATH. 1>&2
  echo Run "helm plugin uninstall affinity", then install again with Go, or from a release archive, which needs none. 1>&2
  exit /b 1
)
echo Building helm-affinity; the first build takes a few minutes.
set CGO_ENABLED=0
go build -trimpath -buildvcs=false -ldflags="-s -w" -o bin\helm-affinity.exe .
if errorlevel 1 exit /b 1

:verify
bin\helm-affinity.exe version
if errorlevel 1 (
  echo helm-affinity: the binary does not run here. Is this the archive for Windows on %PROCESSOR_ARCHITECTURE%? 1>&2
  exit /b 1
)
echo Try: helm affinity check .\chart -f values.yaml
