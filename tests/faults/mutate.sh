#!/usr/bin/env bash
# Breaks the library in one line at a time, and expects the fault simulation to name the rule that
# each break violates. Only copies are changed.
#
# Usage: tests/faults/mutate.sh [BUILD_FOLDER], which must be for Ninja and not a unity build.
#        tests/faults/mutate.sh --check only checks that each mutation still applies and compiles.
# shellcheck disable=SC2317 # Its functions are called through each_mutation.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
status=0

# each_mutation COMMAND runs COMMAND FILE OLD NEW RULE, where FILE is under src.
each_mutation() {
  local life=control/instances/lifecycle.cc driver=control/instances/instance_driver.cc
  local guards=control/planner/guards.cc planner=control/planner/planner.cc
  local count=control/count/count_driver.cc readiness=control/count/readiness.cc
  local idle='left work queued' waste='wasted launches' alarm='false alarm' quiet='kept quiet'
  "$1" $life 'subject.listed->busy_slots == 0 ||' 'subject.listed->busy_slots <= 1 ||' \
    'released a busy instance'
  "$1" $life ' || proof_ == DrainProof::kInDoubt) return false;' ') return false;' \
    'could still take a job'
  "$1" $life 'age >= planner.options.boot_timeout &&' 'false &&' 'leaked a launch'
  "$1" $driver 'max_instances, table_.census().occupied_instances' \
    'max_instances, table_.census().current_instances' 'passed the maximum'
  "$1" $driver 'Grow(change - returning, planner' 'Grow(change + 1, planner' \
    'made a launch twice'
  "$1" control/instances/victims.cc 'record.managed && ' '' 'an unmanaged instance'
  "$1" $guards 'AtLeast(decision, with_written_off(bounds.min_instances), Guard::kMin);' '' \
    'went below the minimum'
  "$1" $guards 'with_written_off(proposal.instances) : current' \
    'with_written_off(proposal.instances) : 0' 'shrank on unknown data'
  "$1" $count 'if (!resize_ || !resize_->pending) return;' \
    'if (resize_) resize_->pending = true; return;' 'did not converge'

  # Ceilings, and instances with lives of their own.
  local ceilings=control/planner/ceilings.cc replacements=control/instances/replacements.cc
  "$1" $ceilings 'Excess(ceiling, census.occupied_instances)' \
    'Excess(ceiling, census.current_instances)' 'passed the ceiling'
  "$1" $ceilings 'window != nullptr && window->limit <= ceiling' 'false' 'passed the ceiling'
  "$1" $life 'if (!listed.evicting) {' 'if (!listed.evicting || leaving()) {' \
    'took back an instance under notice'
  "$1" $driver 'table_.turnover().condemned > 0' 'table_.turnover().renewed > 0' \
    'under notice open to jobs'
  "$1" $replacements 'census.current_instances + turnover.evicted' 'census.current_instances' \
    'slow to replace'
  "$1" $replacements 'RenewalBatch(census.current_instances)' 'census.current_instances' \
    'more than a quarter'
  "$1" $replacements 'held || failing ||' 'true ||' 'past its age'
  "$1" control/instances/instance_table.cc 'if (!TakesWork(instances[i].state)) continue;' '' \
    'before its successor'
  "$1" $driver '!status.in_reserve ||' 'true ||' 'was paid for'
  "$1" $driver 'return table_.has_zones();' 'return false;' 'in a fuller zone'

  # Each of these brings back what 1.0.0 did.
  "$1" $life '!std::exchange(on_trial_, false) ||' 'true ||' "$quiet"
  "$1" $life 'if (!planner.dying_young) planner.growth.failures = 0;' \
    'planner.growth.failures = 0;' "$waste"
  "$1" $life 'InstanceState::kUnready) || !timeout' 'InstanceState::kUnready) || true' "$quiet"
  "$1" $life 'const bool by_design = subject.planner.options.ephemeral_instances' \
    'const bool by_design = false' "$alarm"
  "$1" $readiness 'planner.options.boot_timeout, planner.now, joined' \
    'Duration::max(), planner.now, joined' "$quiet"
  "$1" $count 'resize_->accepted = true;' 'expected_ = resize_->to; return Succeed(planner);' "$alarm"
  "$1" $guards 'sized && bounds.useful_instances' 'false' "$waste"
  "$1" $planner 'memory_.totals.Check(load, census, planner)' 'std::nullopt' "$quiet"
  "$1" $planner 'history.ok() ? internal::HandOver(*history, strategy_) : history.status()' \
    'internal::Handover{.needs_gap = true}' "$idle"
  "$1" control/planner/planner_clock.cc 'NotePace(step, interval) ||' \
    '(step / 4 > interval && step / 4 > last_step_) ||' 'time that it had not seen'
  "$1" strategy/burst.cc 'if (!same_reading) last_mean_ = MeanSince(sample);' \
    'last_.measured = sampled_at_.value_or(Time()); last_mean_ = MeanSince(sample);' "$waste"
  "$1" strategy/metric_reader.cc \
    ': std::min(std::max(wish, LeastThatKeep(needed_slots, snapshot, context)), current);' \
    ': wish;' "$waste"
}

write_mutant() {
  local file=$1 old=$2 new=$3 source
  source=$(<"$root/src/$file")
  if [[ $source != *"$old"* || $source == *"$old"*"$old"* ]]; then
    echo "src/$file must hold exactly once: $old" >&2
    exit 1
  fi
  printf '%s\n' "${source/"$old"/"$new"}" >"$scratch/mutant.cc"
}

check() {
  write_mutant "$@"
  "${CXX:-c++}" -std=c++20 -fsyntax-only -w -I"$root/include" -I"$root/src" "$scratch/mutant.cc"
  if ! grep -qF "$4" "$root"/tests/faults/*.cc; then
    echo "the simulation has no rule that says: $4" >&2
    status=1
  fi
}

run() {
  local compile
  write_mutant "$@"
  compile=$(grep -F "/$1.o -c " <<<"$commands")
  eval "${compile%% -MD *} -w -O0 -c $scratch/mutant.cc -o $scratch/mutant.o"
  # Coming before the library, the mutant is linked in place of the original.
  eval "${link/-o bin\/faults_test/$scratch/mutant.o -o $scratch/test}"
  "$scratch/test" --gtest_filter='Faults.*' >"$scratch/log" || true
  if ! grep -m 1 "^seed .*$4" "$scratch/log"; then
    echo "MISSED in $1: $2 => $3"
    status=1
  fi
}

if [[ ${1:-} == --check ]]; then
  each_mutation check
  exit $status
fi

each_mutation write_mutant
build=$(realpath -m "${1:-$root/build/mutants}")
if [[ ! -f $build/build.ninja ]]; then
  cmake -S "$root" -B "$build" -G Ninja -DCMAKE_CXX_FLAGS=-O1 >/dev/null
fi
cd "$build"
ninja faults_test >/dev/null
commands=$(ninja -t commands faults_test)
link=$(tail -n 1 <<<"$commands")

export BELLOWS_FAULT_ROUNDS=2000000 BELLOWS_FAULT_LOG=0 BELLOWS_FAULT_FAILURES=20
if ! bin/faults_test --gtest_filter='Faults.*' >"$scratch/log"; then
  cat "$scratch/log"
  echo "The simulation fails without any mutation." >&2
  exit 1
fi
each_mutation run
exit $status
