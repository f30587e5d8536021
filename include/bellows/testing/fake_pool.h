// Pools of both kinds on virtual time, with a job queue, a boot delay and faults to order.
//
//   auto pool = std::make_shared<FakeInstancePool>(FakePoolOptions{.boot_time = 30s});
//   auto controller = *Controller::Create({.max_instances = 10}, Backlog(), pool);
//   pool->SetDemand(8);
//   RunFor(*controller, *pool, 10min);
//   EXPECT_EQ(pool->size(), 8);
//
// Jobs start in order of arrival, on the oldest instance with a free slot. Threads: one at a time.

#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bellows/control/controller.h"
#include "bellows/control/pool_accessor.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"

namespace bellows::testing {

struct FakePoolOptions {
  // Ready from the start, with the ids "i1", "i2", ...
  int instances = 0;
  int slots_per_instance = 1;
  Duration boot_time{};
  // A job that waits longer counts as a late start.
  Duration late_after = std::chrono::seconds(10);
  // Midnight UTC on Monday 5 January 2026.
  WallTime start = WallTime(std::chrono::seconds(1'767'571'200));
};

enum class Call : std::uint8_t { kObserve, kResize, kLaunch, kSetDraining, kRelease };

enum class Fault : std::uint8_t {
  kError,      // Does nothing, and returns kUnavailable.
  kThrow,      // Does nothing, and throws.
  kConflict,   // Does nothing, and returns kAborted.
  kIgnored,    // Does nothing, but returns OK: a launch that never joins.
  kLostReply,  // Takes effect, but returns kDeadlineExceeded.
};

// What the two kinds share: all that a test does to a pool, and asks of it.
class FakeWorkers {
 public:
  explicit FakeWorkers(const FakePoolOptions& options);

  Now now() const;
  void Advance(Duration duration);

  // Adds jobs, once.
  void Submit(int jobs, Duration each = std::chrono::seconds(10));
  // From now on, tops the running and queued jobs up to this many. Queued jobs that were added
  // for a higher demand are withdrawn; running ones finish.
  void SetDemand(int jobs, Duration each = std::chrono::seconds(10));
  // Replaces the signal of the same name, or adds it.
  void SetSignal(Signal signal);
  void RemoveSignal(std::string_view name);
  // Has the last word on every later snapshot, to add or spoil anything.
  void EditSnapshots(std::function<void(Snapshot&)> edit);

  // The next `times` such calls go wrong. Replaces any earlier fault of that call.
  void Inject(Call call, Fault fault, int times = 1);
  // As if someone else had launched it.
  void Add(Instance instance);
  // It is listed as failed, or vanishes from a pool with only a count. Its jobs queue again.
  void Crash(std::string_view id);

  // Ready and booting instances.
  int size() const;
  int count(InstanceState state) const;
  std::vector<Instance> instances() const;
  Load load() const;
  // Failed ones included.
  int calls(Call call) const;
  // Jobs that were running on an instance when it was released.
  int interrupted_jobs() const { return interrupted_jobs_; }

 private:
  friend class FakePool;
  friend class FakeInstancePool;

  struct Job {
    Time arrival{};
    Duration length{};
    Time end{};
    bool on_demand = false;
  };

  struct Worker {
    Instance instance;
    Time ready_at{};
    std::optional<Time> draining_since{};
    std::vector<Job> jobs{};
  };

  // Counts the call, and runs `effect` unless a fault prevents it.
  absl::Status Serve(Call call, const std::function<void()>& effect);
  absl::Status Describe(Snapshot& snapshot, std::string version);
  void Boot(std::string_view id);
  void Remove(std::string_view id);
  void Bar(Worker& worker, bool draining);
  Worker* Find(std::string_view id);
  Instance Listed(const Worker& worker) const;
  // For a pool with only a count, which replaces crashed instances and ends its own drains.
  void KeepSize(int instances);

  struct CallRecord {
    int count = 0;
    Fault fault = Fault::kError;
    int faults_left = 0;
  };

  void Settle();
  void MatchRequestedSize();
  void Dispatch();
  Time NextChange(Time limit) const;

  FakePoolOptions options_;
  Time now_{};
  std::vector<Worker> workers_;
  std::deque<Job> queue_;
  int demand_jobs_ = 0;
  Duration demand_length_{};
  LoadTotals totals_;
  std::vector<Signal> signals_;
  std::function<void(Snapshot&)> edit_;
  std::array<CallRecord, 5> calls_{};
  std::optional<int> requested_instances_;
  int named_instances_ = 0;
  int interrupted_jobs_ = 0;
};

// A pool with only a count. It lists its instances too, and drains the least busy when it shrinks.
class FakePool final : public PoolAccessor, public FakeWorkers {
 public:
  explicit FakePool(const FakePoolOptions& options = {});

  absl::Status Observe(Snapshot& snapshot) override;
  // An empty version is unconditional, like a resize by someone else.
  absl::Status Resize(int instances, std::string_view version) override;

 private:
  int version_ = 1;
};

class FakeInstancePool final : public InstancePoolAccessor, public FakeWorkers {
 public:
  explicit FakeInstancePool(const FakePoolOptions& options = {}) : FakeWorkers(options) {}

  absl::Status Observe(Snapshot& snapshot) override;
  absl::Status Launch(std::string_view launch_id) override;
  absl::Status SetDraining(std::string_view id, bool draining) override;
  absl::Status Release(std::string_view id) override;
};

// Runs a round and advances the pool by the controller's interval, until `duration` has passed.
std::vector<Decision> RunFor(Controller& controller, FakeWorkers& pool, Duration duration);

}  // namespace bellows::testing
