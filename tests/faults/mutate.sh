#!/usr/bin/env bash
# Breaks the planner in one line at a time, and expects the fault simulation to name the rule that
# each break violates. Only copies are changed.
#
# Usage: tests/faults/mutate.sh [BUILD_FOLDER], which must be for Ninja and not a unity build.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
build=$(realpath -m "${1:-$root/build/mutants}")
if [[ ! -f $build/build.ninja ]]; then
  cmake -S "$root" -B "$build" -G Ninja -DCMAKE_CXX_FLAGS=-O1 >/dev/null
fi
cd "$build"
ninja faults_test >/dev/null
commands=$(ninja -t commands faults_test)
link=$(tail -n 1 <<<"$commands")
scratch=$(mktemp -d mutant.XXXXXX)
trap 'rm -rf "$scratch"' EXIT

export BELLOWS_FAULT_ROUNDS=300000 BELLOWS_FAULT_LOG=0
if ! bin/faults_test --gtest_filter='Faults.*' >"$scratch/log"; then
  cat "$scratch/log"
  echo "The simulation fails without any mutation." >&2
  exit 1
fi

missed=0
# mutate FILE OLD NEW RULE
mutate() {
  local file=$1 old=$2 new=$3 rule=$4 source compile
  source=$(<"$root/src/control/$file")
  if [[ $source != *"$old"* ]]; then
    echo "src/control/$file no longer holds: $old" >&2
    exit 1
  fi
  printf '%s\n' "${source/"$old"/"$new"}" >"$scratch/mutant.cc"
  compile=$(grep -F "/control/$file.o -c " <<<"$commands")
  eval "${compile%% -MD *} -w -O0 -c $scratch/mutant.cc -o $scratch/mutant.o"
  # Coming before the library, the mutant is linked in place of the original.
  eval "${link/-o bin\/faults_test/$scratch/mutant.o -o $scratch/test}"
  "$scratch/test" --gtest_filter='Faults.*' >"$scratch/log" || true
  if ! grep -m 1 "^seed .*$rule" "$scratch/log"; then
    echo "MISSED in $file: $old => $new"
    missed=1
  fi
}

mutate instances/lifecycle.cc 'subject.listed->busy_slots == 0 ||' 'subject.listed->busy_slots <= 1 ||' \
  'released a busy instance'
mutate instances/lifecycle.cc ' || bar_ == Bar::kInDoubt) return false;' ') return false;' \
  'could still take a job'
mutate instances/lifecycle.cc 'age >= round.options.boot_timeout &&' 'false &&' 'leaked a launch'
mutate instances/instance_driver.cc 'table_.leaving_instances()));' '0));' 'passed the maximum'
mutate instances/instance_driver.cc 'Launch(change - returning, round' 'Launch(change + 1, round' \
  'made a launch twice'
mutate instances/instance_driver.cc '!record.managed || ' '' 'an unmanaged instance'
mutate planner/guards.cc 'at_least(bounds.min_instances, Guard::kMin);' '' 'went below the minimum'
mutate planner/guards.cc 'std::max(proposal.instances, 0) : current' 'std::max(proposal.instances, 0) : 0' \
  'shrank on unknown data'
mutate planner/count_driver.cc 'resize_->pending = false;' '' 'did not converge'
exit $missed
