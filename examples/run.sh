#!/usr/bin/env bash
# Builds the job server and runs it. Arguments go to the server; try --help.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

# shellcheck source=src/scripts/packages.sh
source "$root/src/scripts/packages.sh"
need_packages "${BUILD_PACKAGES[@]}"

echo "Building the job server"
(cd "$root" && cmake --preset release >/dev/null &&
  cmake --build --preset release --target job_server --parallel "$(nproc)")
exec "$root/build/release/bin/job_server" "$@"
