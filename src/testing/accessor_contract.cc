#include "bellows/testing/accessor_contract.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "base/option_check.h"
#include "bellows/control/planner.h"
#include "bellows/model/explain.h"
#include "testing/check_failure.h"

namespace bellows::testing {
namespace {

using internal::CheckFailure;
using ::testing::AssertionResult;

void RequireOk(std::string_view call, const absl::Status& status) {
  if (!status.ok()) throw CheckFailure(fmt::format("{} failed: {}", call, status.ToString()));
}

void RequireOkOrNotFound(std::string_view call, const absl::Status& status) {
  if (!absl::IsNotFound(status)) RequireOk(call, status);
}

// Observes a pool, and waits for it.
template <typename Accessor, PoolKind kKind>
class PoolWatcher {
 public:
  explicit PoolWatcher(const AccessorContract<Accessor>& contract) : contract_(contract) {
    RequireOk("setting up", internal::OptionCheck("contract")
                                .Require(contract.make != nullptr, "make", "null", "set")
                                .Above("poll_interval", contract.poll_interval, Duration::zero())
                                .status());
    pool_ = contract.make();
    if (!pool_) throw CheckFailure("make returned null");
    start_ = Observe();
  }

  Accessor& pool() { return *pool_; }
  // The pool as it was before the check.
  const Snapshot& start() const { return start_; }

  Snapshot Observe() {
    Snapshot snapshot;
    RequireOk("Observe()", pool_->Observe(snapshot));
    absl::StatusOr<Planner> planner = Planner::Create({.dry_run = true}, Fixed(0), kKind);
    RequireOk("setting up", planner.status());
    Plan plan;
    RequireOk("Observe()", planner->Next(snapshot, {}, plan));
    return snapshot;
  }

  // `what` completes "timed out waiting for".
  Snapshot Await(std::string_view what, const std::function<bool(const Snapshot&)>& reached) {
    for (Duration waited{};; waited += contract_.poll_interval) {
      Snapshot snapshot = Observe();
      if (reached(snapshot)) return snapshot;
      if (waited >= contract_.patience) {
        throw CheckFailure(fmt::format("timed out after {} waiting for {}",
                                       internal::FactText(contract_.patience), what));
      }
      Wait();
    }
  }

  void Wait() {
    if (contract_.wait) return contract_.wait(*pool_, contract_.poll_interval);
    std::this_thread::sleep_for(contract_.poll_interval);
  }

 private:
  const AccessorContract<Accessor>& contract_;
  std::shared_ptr<Accessor> pool_;
  Snapshot start_;
};

class CountProbe : public PoolWatcher<PoolAccessor, PoolKind::kCount> {
 public:
  using PoolWatcher::PoolWatcher;

  // A real pool's version may move on by itself, so a conflict is retried.
  void Resize(int instances) {
    Await(fmt::format("Resize({}) to accept a fresh version", instances),
          [&](const Snapshot& seen) {
            const absl::Status status = pool().Resize(instances, seen.version);
            if (!absl::IsAborted(status)) RequireOk(fmt::format("Resize({})", instances), status);
            return status.ok();
          });
  }

  void ResizeAndAwait(int instances) {
    Resize(instances);
    Await(fmt::format("requested_instances to be {}", instances),
          [&](const Snapshot& seen) { return seen.requested_instances == instances; });
  }

  void RequireSize(int instances, std::string_view after) {
    Wait();
    const int size = Observe().requested_instances;
    if (size == instances) return;
    throw CheckFailure(
        fmt::format("requested_instances went from {} to {} after {}", instances, size, after));
  }

  void PutBack() { Resize(start().requested_instances); }
};

bool CameFrom(const Instance& instance, std::string_view launch_id) {
  return instance.id == launch_id || instance.launch_id == launch_id;
}

const Instance* FindLaunch(const Snapshot& snapshot, std::string_view launch_id) {
  for (const Instance& instance : snapshot.instances) {
    if (CameFrom(instance, launch_id) && instance.state != InstanceState::kFailed) return &instance;
  }
  return nullptr;
}

class InstanceProbe : public PoolWatcher<InstancePoolAccessor, PoolKind::kInstances> {
 public:
  using PoolWatcher::PoolWatcher;

  // In the planner's form, and unlike those of earlier runs against the same pool.
  static std::string NewId() {
    std::random_device random;
    return fmt::format("t{:07x}-{:06x}", random() >> 4U, random() >> 8U);
  }

  std::string Launch() {
    const std::string& id = launches_.emplace_back(NewId());
    RequireOk("Launch()", pool().Launch(id));
    return id;
  }

  // Returns the instance's own id.
  std::string AwaitState(const std::string& launch_id, std::string_view what,
                         const std::function<bool(InstanceState)>& reached) {
    std::string id;
    Await(what, [&](const Snapshot& seen) {
      RequireNoStrangers(seen);
      const Instance* const instance = FindLaunch(seen, launch_id);
      if (instance != nullptr) id = instance->id;
      return instance != nullptr && reached(instance->state);
    });
    return id;
  }

  std::string AwaitReady(const std::string& launch_id) {
    return AwaitState(launch_id, "a launch to be listed as ready", TakesWork);
  }

  void AwaitGone(const std::string& launch_id) {
    Await("a released instance to leave the list", [&](const Snapshot& seen) {
      return std::ranges::none_of(seen.instances,
                                  [&](const Instance& each) { return CameFrom(each, launch_id); });
    });
  }

  // Whatever was started earlier has had its time once a later launch is ready.
  Snapshot AfterABoot() {
    AwaitReady(Launch());
    return Observe();
  }

  void RequireUntouched(std::string_view after) {
    const Snapshot seen = Observe();
    for (const Instance& old : start().instances) {
      const Instance* const now = FindLaunch(seen, old.id);
      if (!TakesWork(old.state) || (now != nullptr && TakesWork(now->state))) continue;
      throw CheckFailure(fmt::format("instance \"{}\" stopped taking work after {}",
                                     internal::Printable(old.id), after));
    }
  }

  void PutBack() {
    const Snapshot seen = Observe();
    for (const std::string& launch_id : launches_) {
      const Instance* const instance = FindLaunch(seen, launch_id);
      pool().Release(instance != nullptr ? instance->id : launch_id).IgnoreError();
    }
  }

 private:
  void RequireNoStrangers(const Snapshot& seen) const {
    for (const Instance& instance : seen.instances) {
      if (std::ranges::count(start().instances, instance.id, &Instance::id) > 0) continue;
      const auto made_it = [&](const std::string& id) { return CameFrom(instance, id); };
      if (std::ranges::any_of(launches_, made_it)) continue;
      throw CheckFailure(fmt::format("the new instance \"{}\" is listed without its launch id",
                                     internal::Printable(instance.id)));
    }
  }

  std::vector<std::string> launches_;
};

// Puts the pool back afterwards, even if `check` fails.
template <typename Probe, typename Contract>
AssertionResult WithProbe(const Contract& contract, void (*check)(Probe&)) {
  return internal::RunCheck([&] {
    Probe probe(contract);
    const AssertionResult result = internal::RunCheck([&] { check(probe); });
    const AssertionResult put_back = internal::RunCheck([&] { probe.PutBack(); });
    if (!result || !put_back) throw CheckFailure(result ? put_back.message() : result.message());
  });
}

}  // namespace

AssertionResult ObservingChangesNothing(const PoolAccessorContract& contract) {
  return WithProbe<CountProbe>(contract, [](CountProbe& probe) {
    probe.RequireSize(probe.start().requested_instances, "being observed");
  });
}

AssertionResult ShowsAResize(const PoolAccessorContract& contract) {
  return WithProbe<CountProbe>(contract, [](CountProbe& probe) {
    const int size = probe.start().requested_instances;
    for (const int instances : {size + 2, size + 1, size}) probe.ResizeAndAwait(instances);
  });
}

AssertionResult RepeatsAResizeSafely(const PoolAccessorContract& contract) {
  return WithProbe<CountProbe>(contract, [](CountProbe& probe) {
    const int size = probe.start().requested_instances;
    probe.ResizeAndAwait(size + 1);
    probe.Resize(size + 1);
    probe.RequireSize(size + 1, "a repeated Resize()");
  });
}

AssertionResult RefusesAStaleVersion(const PoolAccessorContract& contract) {
  return WithProbe<CountProbe>(contract, [](CountProbe& probe) {
    const int size = probe.start().requested_instances;
    const std::string stale = probe.Observe().version;
    if (stale.empty()) return;
    probe.ResizeAndAwait(size + 1);
    const absl::Status status = probe.pool().Resize(size + 2, stale);
    if (!absl::IsAborted(status)) {
      throw CheckFailure(
          fmt::format("Resize() with an outdated version gave {}, not ABORTED", status.ToString()));
    }
    probe.RequireSize(size + 1, "a refused Resize()");
  });
}

AssertionResult EchoesALaunchId(const InstanceAccessorContract& contract) {
  return WithProbe<InstanceProbe>(contract,
                                  [](InstanceProbe& probe) { probe.AwaitReady(probe.Launch()); });
}

AssertionResult RepeatsALaunchSafely(const InstanceAccessorContract& contract) {
  return WithProbe<InstanceProbe>(contract, [](InstanceProbe& probe) {
    const std::string launch = probe.Launch();
    RequireOk("a repeated Launch()", probe.pool().Launch(launch));
    probe.AwaitReady(launch);
    RequireOk("a repeated Launch()", probe.pool().Launch(launch));
    const std::vector<Instance> listed = probe.AfterABoot().instances;
    const auto copies =
        std::ranges::count_if(listed, [&](const Instance& each) { return CameFrom(each, launch); });
    if (copies != 1) throw CheckFailure(fmt::format("one launch id gave {} instances", copies));
  });
}

AssertionResult DrainsAndTakesBack(const InstanceAccessorContract& contract) {
  return WithProbe<InstanceProbe>(contract, [](InstanceProbe& probe) {
    const std::string launch = probe.Launch();
    const std::string id = probe.AwaitReady(launch);
    for (const bool draining : {true, true, false, false}) {
      RequireOk("SetDraining()", probe.pool().SetDraining(id, draining));
      probe.Wait();
      probe.AwaitState(launch, draining ? "a drain to show" : "a drain to be taken back",
                       [&](InstanceState state) {
                         return draining ? state == InstanceState::kDraining : TakesWork(state);
                       });
      probe.RequireUntouched("another was drained");
    }
  });
}

AssertionResult KeepsABootingInstanceBarred(const InstanceAccessorContract& contract) {
  return WithProbe<InstanceProbe>(contract, [](InstanceProbe& probe) {
    const std::string launch = probe.Launch();
    RequireOk("SetDraining() by launch id", probe.pool().SetDraining(launch, true));
    const Snapshot seen = probe.AfterABoot();
    const Instance* const instance = FindLaunch(seen, launch);
    if (instance != nullptr && TakesWork(instance->state)) {
      throw CheckFailure("an instance that was barred while it booted takes work");
    }
  });
}

AssertionResult ReleasesAnInstance(const InstanceAccessorContract& contract) {
  return WithProbe<InstanceProbe>(contract, [](InstanceProbe& probe) {
    const std::string launch = probe.Launch();
    const std::string bystander = probe.Launch();
    const std::string id = probe.AwaitReady(launch);
    probe.AwaitReady(bystander);
    RequireOk("SetDraining()", probe.pool().SetDraining(id, true));
    RequireOk("Release()", probe.pool().Release(id));
    probe.AwaitGone(launch);
    RequireOkOrNotFound("a repeated Release()", probe.pool().Release(id));
    probe.Wait();
    probe.AwaitState(bystander, "an instance that was not released to stay", TakesWork);
    probe.RequireUntouched("another was released");
  });
}

AssertionResult CancelsALaunch(const InstanceAccessorContract& contract) {
  return WithProbe<InstanceProbe>(contract, [](InstanceProbe& probe) {
    const std::string launch = probe.Launch();
    RequireOkOrNotFound("Release() by launch id", probe.pool().Release(launch));
    probe.AfterABoot();
    probe.AwaitGone(launch);
  });
}

AssertionResult IgnoresUnknownIds(const InstanceAccessorContract& contract) {
  return WithProbe<InstanceProbe>(contract, [](InstanceProbe& probe) {
    const std::string bystander = probe.Launch();
    probe.AwaitReady(bystander);
    const std::string unknown = InstanceProbe::NewId();
    for (const bool draining : {false, true}) {
      RequireOkOrNotFound("SetDraining() of an unknown id",
                          probe.pool().SetDraining(unknown, draining));
    }
    RequireOkOrNotFound("Release() of an unknown id", probe.pool().Release(unknown));
    probe.Wait();
    probe.AwaitState(bystander, "an instance that was not named to stay", TakesWork);
    probe.RequireUntouched("calls with an unknown id");
  });
}

}  // namespace bellows::testing
