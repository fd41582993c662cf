#!/usr/bin/env bash
# Builds Lacuna from the action's own source into the folder $1. It changes nothing for the job's
# later steps, as actions/setup-go would, by leaving its Go on PATH and setting GOTOOLCHAIN.
set -euo pipefail
cd "$(dirname "$0")/../.."

# The job's own settings are for its own code.
unset GOOS GOARCH GOFLAGS GOROOT GOEXPERIMENT
export GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0

# Any Go since 1.21 fetches the version that go.mod asks for, and fails here if it cannot.
if ! go list -m >/dev/null 2>&1; then
  version=$(sed -n 's/^go \([0-9.]*\).*/\1/p' go.mod)
  os=$(tr '[:upper:]' '[:lower:]' <<<"${RUNNER_OS/macOS/darwin}")
  arch=$(tr '[:upper:]' '[:lower:]' <<<"${RUNNER_ARCH/X64/amd64}")
  own=$(mktemp -d "$RUNNER_TEMP/lacuna-go.XXXXXX")
  if [[ $os == windows ]]; then
    curl -fsSL --retry 3 -o "$own/go.zip" "https://go.dev/dl/go$version.$os-$arch.zip"
    unzip -q "$own/go.zip" -d "$own"
  else
    curl -fsSL --retry 3 "https://go.dev/dl/go$version.$os-$arch.tar.gz" | tar -xz -C "$own"
  fi
  PATH=$(cd "$own/go/bin" && pwd):$PATH
fi
go build -trimpath -o "$1/" ./cmd/lacuna
