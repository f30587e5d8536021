// The fake pools keep the contracts, and each check fails for an accessor with its flaw.

#include "bellows/testing/accessor_contract.h"

#include <algorithm>
#include <stdexcept>

#include "bellows/testing/fake_pool.h"
#include "testing/failing.h"

namespace bellows::testing::accessor_contract_test {

using namespace std::chrono_literals;

enum class Flaw {
  kNone,
  kObserveThrows,
  kInconsistentSnapshot,
  // Of a pool with only a count.
  kObserveGrows,
  kNeverShrinks,
  kRepeatAdds,
  kIgnoresVersion,
  // Of a pool of instances.
  kNoEcho,
  kRepeatLaunchesAgain,
  kNoTakeBack,
  kDrainToggles,
  kForgetsBarWhileBooting,
  kReleasesTheOldestToo,
  kNeverReleases,
  kNoCancel,
  kUnknownIsAnError,
};

template <typename Interface, typename Fake>
struct Flawed : Interface {
  explicit Flawed(Flaw its_flaw) : flaw(its_flaw) {}

  absl::Status Observe(Snapshot& snapshot) override {
    if (flaw == Flaw::kObserveThrows) throw std::runtime_error("no route");
    if (flaw == Flaw::kObserveGrows) fake.Add({.id = "extra" + std::to_string(fake.size())});
    const absl::Status status = fake.Observe(snapshot);
    if (flaw == Flaw::kInconsistentSnapshot) snapshot.instances.push_back(snapshot.instances[0]);
    return status;
  }

  Flaw flaw;
  Fake fake{{.instances = 2, .boot_time = 3s}};
};

struct FlawedPool : Flawed<PoolAccessor, FakePool> {
  using Flawed::Flawed;

  absl::Status Resize(int instances, std::string_view version) override {
    if (flaw == Flaw::kNeverShrinks) instances = std::max(instances, fake.size());
    if (flaw == Flaw::kRepeatAdds && instances == fake.size()) ++instances;
    return fake.Resize(instances, flaw == Flaw::kIgnoresVersion ? "" : version);
  }
};

struct FlawedWorkers : Flawed<InstancePoolAccessor, FakeInstancePool> {
  using Flawed::Flawed;

  std::optional<InstanceState> StateOf(std::string_view id) const {
    for (const Instance& instance : fake.instances()) {
      if (instance.id == id) return instance.state;
    }
    return std::nullopt;
  }

  absl::Status Launch(std::string_view id) override {
    if (flaw == Flaw::kRepeatLaunchesAgain && StateOf(id)) {
      fake.Add({.id = "twin" + std::to_string(fake.size()), .launch_id = std::string(id)});
    }
    return fake.Launch(flaw == Flaw::kNoEcho ? "own-name" : id);
  }

  absl::Status SetDraining(std::string_view id, bool draining) override {
    const std::optional<InstanceState> state = StateOf(id);
    if (flaw == Flaw::kNoTakeBack) draining = true;
    if (flaw == Flaw::kDrainToggles) draining = state != InstanceState::kDraining;
    if (flaw == Flaw::kForgetsBarWhileBooting) draining &= state != InstanceState::kBooting;
    return fake.SetDraining(id, draining);
  }

  absl::Status Release(std::string_view id) override {
    if (flaw == Flaw::kUnknownIsAnError && !StateOf(id)) return absl::InternalError("who?");
    if (flaw == Flaw::kReleasesTheOldestToo) fake.Release("i1").IgnoreError();
    const bool ignored = flaw == Flaw::kNeverReleases ||
                         (flaw == Flaw::kNoCancel && StateOf(id) == InstanceState::kBooting);
    return ignored ? absl::OkStatus() : fake.Release(id);
  }
};

template <typename Interface, typename Pool>
AccessorContract<Interface> OnVirtualTime(std::function<std::shared_ptr<Pool>()> make) {
  return {.make = std::move(make), .poll_interval = 1s, .wait = [](Interface& pool, Duration time) {
            static_cast<Pool&>(pool).fake.Advance(time);
          }};
}

PoolAccessorContract Count(Flaw flaw) {
  return OnVirtualTime<PoolAccessor, FlawedPool>(
      [=] { return std::make_shared<FlawedPool>(flaw); });
}

InstanceAccessorContract Workers(Flaw flaw) {
  return OnVirtualTime<InstancePoolAccessor, FlawedWorkers>(
      [=] { return std::make_shared<FlawedWorkers>(flaw); });
}

BELLOWS_POOL_ACCESSOR_CONTRACT(FakePoolContract, {Count(Flaw::kNone)});
BELLOWS_INSTANCE_ACCESSOR_CONTRACT(FakeInstancePoolContract, {Workers(Flaw::kNone)});

TEST(AccessorContract, SleepsUnlessToldHowToWait) {
  EXPECT_TRUE(CancelsALaunch({.make = [] { return std::make_shared<FakeInstancePool>(); }}));
  EXPECT_TRUE(RepeatsAResizeSafely({.make = [] { return std::make_shared<FakePool>(); }}));
}

TEST(AccessorContract, CatchesBadObservations) {
  EXPECT_TRUE(FailsSaying(ShowsAResize(Count(Flaw::kObserveThrows)), "it threw: no route"));
  EXPECT_TRUE(FailsSaying(ShowsAResize(Count(Flaw::kInconsistentSnapshot)), "duplicate id"));
  EXPECT_TRUE(FailsSaying(EchoesALaunchId(Workers(Flaw::kInconsistentSnapshot)), "duplicate id"));
  EXPECT_TRUE(FailsSaying(ShowsAResize({}), "make is null"));
}

TEST(AccessorContract, CatchesEachFlawOfAPoolWithOnlyACount) {
  EXPECT_TRUE(FailsSaying(ObservingChangesNothing(Count(Flaw::kObserveGrows)), "being observed"));
  EXPECT_TRUE(FailsSaying(ShowsAResize(Count(Flaw::kNeverShrinks)),
                          "timed out after 10s waiting for requested_instances to be 3"));
  EXPECT_TRUE(FailsSaying(RepeatsAResizeSafely(Count(Flaw::kRepeatAdds)), "from 3 to 4"));
  EXPECT_TRUE(FailsSaying(RefusesAStaleVersion(Count(Flaw::kIgnoresVersion)), "not ABORTED"));
}

TEST(AccessorContract, CatchesEachFlawOfAPoolOfInstances) {
  EXPECT_TRUE(FailsSaying(EchoesALaunchId(Workers(Flaw::kNoEcho)), "without its launch id"));
  EXPECT_TRUE(
      FailsSaying(RepeatsALaunchSafely(Workers(Flaw::kRepeatLaunchesAgain)), "gave 3 instances"));
  EXPECT_TRUE(FailsSaying(DrainsAndTakesBack(Workers(Flaw::kNoTakeBack)), "to be taken back"));
  EXPECT_TRUE(FailsSaying(DrainsAndTakesBack(Workers(Flaw::kDrainToggles)), "a drain to show"));
  EXPECT_TRUE(FailsSaying(KeepsABootingInstanceBarred(Workers(Flaw::kForgetsBarWhileBooting)),
                          "takes work"));
  EXPECT_TRUE(FailsSaying(ReleasesAnInstance(Workers(Flaw::kNeverReleases)), "leave the list"));
  EXPECT_TRUE(FailsSaying(ReleasesAnInstance(Workers(Flaw::kReleasesTheOldestToo)),
                          "\"i1\" stopped taking work"));
  EXPECT_TRUE(FailsSaying(CancelsALaunch(Workers(Flaw::kNoCancel)), "leave the list"));
  EXPECT_TRUE(FailsSaying(IgnoresUnknownIds(Workers(Flaw::kUnknownIsAnError)), "who?"));
}

TEST(AccessorContract, PutsThePoolBackEvenAfterAFailure) {
  const auto pool = std::make_shared<FlawedPool>(Flaw::kIgnoresVersion);
  EXPECT_FALSE(RefusesAStaleVersion(OnVirtualTime<PoolAccessor, FlawedPool>([=] { return pool; })));
  EXPECT_EQ(pool->fake.size(), 2);

  const auto workers = std::make_shared<FlawedWorkers>(Flaw::kNoTakeBack);
  EXPECT_FALSE(DrainsAndTakesBack(
      OnVirtualTime<InstancePoolAccessor, FlawedWorkers>([=] { return workers; })));
  EXPECT_EQ(workers->fake.instances().size(), 2U);
}

}  // namespace bellows::testing::accessor_contract_test
