#!/usr/bin/env bash
# Shows that the plain loads catch a bad strategy: builds their test in a temporary copy of the tree,
# with the `adaptive` of release 1.0.0 in place of today's, and succeeds if the test fails.
set -euo pipefail
cd "$(dirname "$0")/../.."

release=fcd093d
strategy=src/strategy/adaptive
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT

cp -R CMakeLists.txt CMakePresets.json README.md bench docs examples include src tests "$copy"
find "$copy/$strategy" -type f ! -name options.cc -delete
git archive $release $strategy | tar -x -C "$copy"
# The one internal header that it includes from outside its folder is now two.
printf '#include "%s"\n' base/option_check.h strategy/refusal.h >"$copy/src/strategy/option_check.h"

cd "$copy"
cmake --preset release >/dev/null
cmake --build --preset release --parallel "${JOBS:-$(nproc)}" --target plain_loads_test
status=0
build/release/bin/plain_loads_test || status=$?
if ((status != 1)); then
  echo "The test should have failed with exit code 1, but gave $status." >&2
  exit 1
fi
echo "As it should, the strategy of 1.0.0 fails the test."
