# shellcheck shell=bash
# Sourced by the project's scripts. On Debian 12 it installs missing packages; elsewhere it names
# them. Each entry is PACKAGE:PROOF, where the proof is a program, a <header> or a /path.

# shellcheck disable=SC2034
BUILD_PACKAGES=(
  g++:c++ cmake:cmake ninja-build:ninja tzdata:/usr/share/zoneinfo/UTC
  'libabsl-dev:<absl/status/status.h>' 'libfmt-dev:<fmt/core.h>' 'libspdlog-dev:<spdlog/spdlog.h>'
  'libgtest-dev:<gtest/gtest.h>' 'libgmock-dev:<gmock/gmock.h>' 'librapidcheck-dev:<rapidcheck.h>'
  'libbenchmark-dev:<benchmark/benchmark.h>' 'libcli11-dev:<CLI/CLI.hpp>'
  'nlohmann-json3-dev:<nlohmann/json.hpp>' 'libyaml-cpp-dev:<yaml-cpp/yaml.h>'
  'libcurl4-openssl-dev:<curl/curl.h>' 'prometheus-cpp-dev:<prometheus/registry.h>'
  'libcivetweb-dev:<civetweb.h>' 'zlib1g-dev:<zlib.h>'
)

on_debian_12() { grep -qs '^VERSION_CODENAME=bookworm$' /etc/os-release; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Once a run.
update_package_lists() {
  [[ ${package_lists_updated:-} ]] || as_root apt-get update -qq
  package_lists_updated=yes
}

is_present() {
  local package=${1%%:*} proof=${1#*:}
  if [[ $proof == /* ]]; then
    compgen -G "$proof" >/dev/null
  elif [[ $proof != \<* ]]; then
    command -v "$proof" >/dev/null
  elif on_debian_12 && [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>&1) == installed ]]; then
    true
  else
    "${CXX:-c++}" -E -x c++ - >/dev/null 2>&1 <<<"#if !__has_include($proof)"$'\n#error\n#endif'
  fi
}

need_packages() {
  local entry missing=()
  for entry; do is_present "$entry" || missing+=("$entry"); done
  ((${#missing[@]} > 0)) || return 0
  if ! on_debian_12; then
    echo "Please install what provides these (Debian's package names are in brackets):" >&2
    for entry in "${missing[@]}"; do echo "  ${entry#*:} (${entry%%:*})" >&2; done
    return 1
  fi
  echo "Installing missing packages: ${missing[*]%%:*}"
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --yes --no-install-recommends "${missing[@]%%:*}" >/dev/null
}

# For a server that only tests start. Installing it would also start it as a system service, so on
# Debian 12 it is unpacked into build/tools instead, which is added to PATH.
need_unpacked() {
  local package=$1 tools=$PWD/build/tools
  export PATH=$PATH:$tools/usr/bin
  command -v "$package" >/dev/null && return
  on_debian_12 || need_packages "$package:$package" || return
  echo "Unpacking the package $package into build/tools"
  update_package_lists
  local download
  download=$(mktemp -d)
  chmod a+rwx "$download" # apt downloads as a user of its own.
  (cd "$download" && apt-get download -qq "$package")
  mkdir -p "$tools"
  dpkg-deb --extract "$download"/*.deb "$tools"
  rm -r "$download"
}
