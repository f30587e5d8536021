// Taking and returning a ticket, beside locking and unlocking a mutex. Neither is contended.

#include "bellows/control/drain_gate.h"

#include <benchmark/benchmark.h>

#include <mutex>
#include <thread>

#include "allocations.h"

namespace bellows::drain_gate_bench {

void TakeAndReturn(benchmark::State& state) {
  DrainGate gate;
  const bench::CountAllocations allocations(state);
  for ([[maybe_unused]] auto iteration : state) {
    const DrainGate::Ticket ticket = gate.TryEnter();
    benchmark::DoNotOptimize(static_cast<bool>(ticket));
  }
}
BENCHMARK(TakeAndReturn)->Name("DrainGate");

void LockAndUnlock(benchmark::State& state) {
  // Until a process starts a thread, glibc's mutex uses no atomic instruction.
  std::thread([] {}).join();
  std::mutex mutex;
  const bench::CountAllocations allocations(state);
  for ([[maybe_unused]] auto iteration : state) {
    const std::lock_guard lock(mutex);
    benchmark::ClobberMemory();
  }
}
BENCHMARK(LockAndUnlock)->Name("DrainGateBaseline");

}  // namespace bellows::drain_gate_bench
