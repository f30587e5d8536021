#!/usr/bin/env bash
# Builds and runs a consumer outside the tree.
#   consume.sh header_only|find_package|add_subdirectory|FetchContent BUILD_DIR
set -euo pipefail
route=$1
build=$2
source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

if [[ $route == header_only ]]; then
  "${CXX:-c++}" -std=c++20 -I "$source/include" "$source/examples/scheduler_loop.cc"
  ./a.out >output
  grep 'now 13 workers' output
  grep '67 share them best' output
  exit
fi

cp "$source"/tests/package/consumer/* "$source/examples/custom_strategy_test.cc" .
if [[ $route == find_package ]]; then
  cmake --install "$build" --prefix "$work/first" >/dev/null
  mv first moved
  moved/bin/bellows --version
  options=(-DCMAKE_PREFIX_PATH="$work/moved")
else
  mkdir bellows
  cp -R "$source"/{CMakeLists.txt,LICENSE,include,src,tests,examples,bench} bellows
  git -C bellows init --quiet --initial-branch=main
  git -C bellows add .
  git -C bellows -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
    commit --quiet --message=Snapshot
  # A subproject must do without all that only tests need.
  options=(-DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,rapidcheck,CLI11,nlohmann_json}"=ON"
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
fi

cmake -S . -B out -G Ninja --no-warn-unused-cli -DROUTE="$route" "${options[@]}"
if ninja -C out -t commands consumer | grep 'consumer\.cc' | grep -E ' -(Wall|Werror|ffp-)'; then
  echo "a flag of bellows leaked into the consumer" >&2
  exit 1
fi
if [[ $route == find_package ]]; then
  cmake --build out
else
  cmake --build out --target consumer
  [[ $(ctest --test-dir out --show-only) == *"Total Tests: 1" ]]
fi
ctest --test-dir out --output-on-failure --no-tests=error
