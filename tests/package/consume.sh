#!/usr/bin/env bash
# Builds and runs a consumer outside the tree.
#   consume.sh ROUTE BUILD_DIR, where ROUTE is one of the functions at the end.
set -euo pipefail
route=$1
build=$2
source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$source"/tests/package/consumer/* "$source/examples/custom_strategy_test.cc" .

# The quickest way to compile the library once more.
quick=(-DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0)
# A subproject must do without all that only tests need.
no_test_tools=(-DCMAKE_DISABLE_FIND_PACKAGE_{GTest,benchmark,rapidcheck,CLI11,nlohmann_json}"=ON")

configure() { cmake -S . -B out -G Ninja --no-warn-unused-cli "$@"; }

consume() {
  configure "$@"
  if ninja -C out -t commands consumer | grep 'consumer\.cc' | grep -E ' -(Wall|Werror|ffp-)'; then
    echo "a flag of bellows leaked into the consumer" >&2
    exit 1
  fi
  cmake --build out
  ctest --test-dir out --output-on-failure --no-tests=error
}

# refused MESSAGE OPTION...
refused() {
  if configure --fresh "${@:2}" >refusal 2>&1; then exit 1; fi
  tr -s '\n ' ' ' <refusal | grep -F "$1"
}

install_and_move() {
  cmake --install "$1" --prefix "$work/first" >/dev/null
  mv first moved
}

copy_sources() {
  mkdir bellows
  cp -R "$source"/{CMakeLists.txt,LICENSE,include,src,tests,examples,bench} bellows
}

header_only() {
  "${CXX:-c++}" -std=c++20 -I "$source/include" "$source/examples/scheduler_loop.cc"
  ./a.out >output
  grep 'now 13 workers' output
  grep '67 share them best' output
}

find_package() {
  install_and_move "$build"
  moved/bin/bellows --version
  local prefix=-DCMAKE_PREFIX_PATH=$work/moved
  consume "$prefix" -DCOMPONENTS='spdlog;testing'
  configure --fresh "$prefix" -DCOMPONENTS=bellows -DCMAKE_DISABLE_FIND_PACKAGE_spdlog=ON
  refused 'bellows::spdlog needs the package spdlog' "$prefix" -DCOMPONENTS=spdlog \
    -DCMAKE_DISABLE_FIND_PACKAGE_spdlog=ON
  refused 'bellows::statsd is not in this installation' "$prefix" -DCOMPONENTS=statsd
}

pkg_config() {
  install_and_move "$build"
  PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name bellows.pc)")
  export PKG_CONFIG_PATH
  local flags file
  read -ra flags <<<"$(pkg-config --cflags --libs bellows-spdlog)"
  "${CXX:-c++}" -std=c++20 -DWITH_SPDLOG consumer.cc "${flags[@]}"
  ./a.out | grep 'pool etl: grow 0 -> 1'
  for file in "$PKG_CONFIG_PATH"/*.pc; do pkg-config --libs "$(basename "$file" .pc)"; done
}

debian_package() {
  cpack --config "$build/CPackConfig.cmake" -B "$work/made"
  dpkg-deb --field made/*.deb Depends | grep 'libabsl-dev.*libc6'
  dpkg-deb --extract made/*.deb root
  root/usr/bin/bellows --version
  consume -DCMAKE_PREFIX_PATH="$work/root/usr" -DCOMPONENTS=bellows
}

shared_libraries() {
  cmake -S "$source" -B library -G Ninja "${quick[@]}" -DCMAKE_BUILD_TYPE=None \
    -DBUILD_SHARED_LIBS=ON -DBELLOWS_BUILD_{TESTS,EXAMPLES,BENCHMARKS,CLI}"=OFF"
  cmake --build library
  install_and_move library
  rm -r library
  consume -DCMAKE_PREFIX_PATH="$work/moved" -DCOMPONENTS=spdlog
  ldd out/consumer | grep "moved/.*libbellows\.so"
}

# As a host that forbids exceptions would.
add_subdirectory() {
  copy_sources
  consume "${quick[@]}" "${no_test_tools[@]}" -DROUTE=add_subdirectory \
    -DCMAKE_CXX_FLAGS='-fno-exceptions -fno-rtti'
  [[ $(ctest --test-dir out --show-only) == *"Total Tests: 1" ]]
}

fetch_content() {
  copy_sources
  git -C bellows init --quiet --initial-branch=main
  git -C bellows add .
  git -C bellows -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
    commit --quiet --message=Snapshot
  consume "${quick[@]}" "${no_test_tools[@]}" -DROUTE=fetch_content -DCOMPONENTS=spdlog
}

"$route"
