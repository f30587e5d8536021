#!/usr/bin/env bash
# A real kube-apiserver and etcd on loopback, for tests. Linux only.
#
#   server.sh installed          exit with 0 if the programs are there, else with 1
#   server.sh install            put them in the cache folder; needs apt-get and micromamba
#   server.sh start DIR [PID]    start both, with their files in DIR; stop when process PID ends
#   server.sh stop DIR
#   server.sh stop-api DIR       kill the API server alone
#   server.sh start-api DIR      bring it back on the same port
#   server.sh controllers DIR    add those that turn a Deployment into pods, until the stop
#
# After a start, DIR has the files url, ca.crt and admin.token. If it had a client-ca.crt before,
# the server accepts the client certificates which that has signed.
# BELLOWS_KUBERNETES_CACHE names the cache folder; the default is ~/.cache/bellows/kubernetes.
set -euo pipefail

readonly cache=${BELLOWS_KUBERNETES_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/bellows/kubernetes}
readonly release=1.34
readonly etcd=$cache/etcd/usr/bin/etcd
readonly apiserver=$cache/$release/bin/kube-apiserver
readonly controller_manager=$cache/$release/bin/kube-controller-manager
readonly patience_seconds=240

fail() {
  echo "server.sh: $*" >&2
  exit 1
}

installed() { [[ -x $etcd && -x $apiserver && -x $controller_manager ]]; }

# Debian's package is unpacked, not installed, so there is no system service and no need for root.
install_etcd() (
  cd "$(mktemp -d)"
  trap 'rm -rf "$PWD"' EXIT
  chmod a+rwx . # apt downloads as a user of its own.
  apt-get download -qq etcd-server || fail "cannot fetch etcd-server; run apt-get update first"
  dpkg-deb --extract etcd-server_*.deb "$cache/etcd"
)

install() {
  mkdir -p "$cache"
  [[ -x $etcd ]] || install_etcd
  if ! installed; then
    command -v micromamba >/dev/null || fail "kube-apiserver needs micromamba, which is not on PATH"
    rm -rf "${cache:?}/$release"
    micromamba create --yes --quiet --prefix "$cache/$release" \
      --override-channels --channel conda-forge "kubernetes-server=$release"
  fi
  "$etcd" --version | sed -n 1p
  "$apiserver" --version
}

# Below the range that the kernel hands out, so that no client takes it during a restart.
free_port() {
  local port
  while port=$((20000 + SRANDOM % 12000)); do
    grep -qs "$(printf ':%04X ' "$port")" /proc/net/tcp /proc/net/tcp6 || break
  done
  echo "$port"
}

# A process is ours only if it works in this folder: its id may have been reused.
running() { [[ -f $1.pid && /proc/$(<"$1.pid")/cwd -ef . ]]; }

launch() {
  local name=$1
  shift
  "$@" >"$name.log" 2>&1 </dev/null &
  echo $! >"$name.pid"
  disown
}

# The data is thrown away, so nothing is gained by a slow, orderly shutdown.
halt() {
  if running "$1"; then kill -KILL "$(<"$1.pid")" 2>/dev/null || true; fi
  while running "$1"; do sleep 0.05; done
  rm -f "$1.pid"
}

# await NAME COMMAND...: until the command succeeds. Fails if the process ends first.
await() {
  local name=$1 deadline=$((SECONDS + patience_seconds))
  shift
  until "$@"; do
    if ! running "$name" || ((SECONDS > deadline)); then
      tail -n 20 "$name.log" >&2
      return 1
    fi
    sleep 0.2
  done
}

start_etcd() {
  local peer
  peer=http://127.0.0.1:$(free_port)
  echo "http://127.0.0.1:$(free_port)" >etcd.url
  rm -rf etcd-data
  launch etcd "$etcd" --data-dir etcd-data --unsafe-no-fsync \
    --listen-client-urls "$(<etcd.url)" --advertise-client-urls "$(<etcd.url)" \
    --listen-peer-urls "$peer" --initial-advertise-peer-urls "$peer" \
    --initial-cluster "default=$peer"
  await etcd grep -qs 'ready to serve client requests' etcd.log
}

api_ready() {
  grep -qs 'Serving securely' api.log &&
    curl --silent --fail --max-time 10 --noproxy '*' --output /dev/null \
      --cacert certs/apiserver.crt --header @admin.header "$(<url)/readyz"
}

start_api() {
  local url clients=()
  url=$(<url)
  if [[ -f client-ca.crt ]]; then clients=(--client-ca-file=client-ca.crt); fi
  rm -f api.log
  launch api "$apiserver" --etcd-servers="$(<etcd.url)" --cert-dir=certs \
    --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port="${url##*:}" \
    --endpoint-reconciler-type=none --service-cluster-ip-range=10.0.0.0/24 \
    --token-auth-file=tokens.csv --authorization-mode=RBAC --service-account-issuer=test \
    --service-account-key-file=signing.key --service-account-signing-key-file=signing.key \
    "${clients[@]}"
  await api api_ready
}

# It does not wait for them: they catch up with whatever is made meanwhile.
start_controllers() {
  running api || fail "no server is running in $PWD"
  umask 077
  cat >admin.kubeconfig <<END
current-context: test
contexts: [{name: test, context: {cluster: test, user: admin}}]
clusters: [{name: test, cluster: {server: "$(<url)", certificate-authority: ca.crt}}]
users: [{name: admin, user: {token: "$(<admin.token)"}}]
END
  launch controllers "$controller_manager" --kubeconfig=admin.kubeconfig --secure-port=0 \
    --controllers=deployment-controller,replicaset-controller --leader-elect=false \
    --kube-api-qps=500 --kube-api-burst=500
}

stop() {
  halt controllers
  halt api
  halt etcd
  halt watcher
}

# In a session of its own, so that it outlives an interrupt or a timeout of the owner's group.
watch_owner() {
  # shellcheck disable=SC2016
  launch watcher setsid bash -c \
    'while [[ -e /proc/$1/cwd ]]; do read -rt 0.5 <>watcher.fifo; done; rm watcher.pid; "$0" stop .' \
    "$self" "$1"
}

start() {
  installed || fail "the server is not installed; run: $self install"
  if running etcd; then fail "a server is already running in $PWD"; fi
  trap stop EXIT
  umask 077
  if (($# > 0)); then
    [[ -p watcher.fifo ]] || mkfifo watcher.fifo
    watch_owner "$1"
  fi
  openssl genrsa -out signing.key 2048 2>/dev/null
  openssl rand -hex 16 >admin.token
  echo "$(<admin.token),admin,1,system:masters" >tokens.csv
  echo "Authorization: Bearer $(<admin.token)" >admin.header
  # Another program may take a port between our look and our use of it.
  for _ in 1 2 3; do
    echo "https://127.0.0.1:$(free_port)" >url
    if start_etcd && start_api; then
      cp certs/apiserver.crt ca.crt
      trap - EXIT
      return
    fi
    halt api
    halt etcd
  done
  fail "the server did not start"
}

self=$(realpath "$0")
case ${1:-}:$# in
  installed:1 | install:1) "$1" ;;
  start:2 | start:3) mkdir -p "$2" && cd "$2" && start "${@:3}" ;;
  stop:2) cd "$2" && stop ;;
  stop-api:2) cd "$2" && halt api ;;
  start-api:2) cd "$2" && { running api || start_api; } ;;
  controllers:2) cd "$2" && { running controllers || start_controllers; } ;;
  *)
    sed -n '2,/^set /s/^# \?//p' "$self" >&2
    exit 2
    ;;
esac
