#!/bin/bash
# What .ci/run and .ci/full share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export CI=true

stage() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

# build FOLDER TARGETS CONFIGURE-ARGUMENTS...
build() {
  local folder=$1 targets
  read -ra targets <<<"$2"
  shift 2
  cmake -B "$folder" --log-level=WARNING "$@" >/dev/null
  cmake --build "$folder" --parallel "$(nproc)" --target "${targets[@]}" | sed '/^\[[0-9]*\//d'
}
