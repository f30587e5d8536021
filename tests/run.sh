#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to ctest, as in: tests/run.sh -L conformance
set -euo pipefail
# The tests run in other folders.
for variable in BELLOWS_VECTORS BELLOWS_TRACES; do
  if [[ ${!variable:-} ]]; then export "$variable=$(realpath -m "${!variable}")"; fi
done
cd "$(dirname "$0")/.."

source src/scripts/packages.sh
need_packages "${BUILD_PACKAGES[@]}" git:git curl:curl openssl:openssl chromium:chromium \
  pkg-config:pkg-config jq:jq
if [[ -f /etc/debian_version ]]; then need_packages dpkg-dev:dpkg-shlibdeps file:file; fi
need_unpacked prometheus

cmake --preset release -DCMAKE_COMPILE_WARNING_AS_ERROR="${CI:-OFF}" >/dev/null
cmake --build --preset release --parallel "$(nproc)"

left_out=()
if tests/kubernetes/server.sh installed; then
  need_packages python3:/usr/bin/python3 util-linux:setpriv
else
  left_out=(--label-exclude '^(kubernetes|run)$')
fi
status=0
# Many tests mostly wait for a process, so more of them run than there are cores.
ctest --preset release --parallel $(($(nproc) + 1)) "${left_out[@]}" "$@" || status=$?
if ((${#left_out[@]} > 0)); then
  echo "The tests labelled kubernetes and run were left out: they need Kubernetes' servers," \
    "which tests/kubernetes/server.sh install provides."
fi
exit $status
