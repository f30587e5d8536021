// What Restore() refuses, and how time passes across a restart. That a restore changes no decision
// is shown in tests/faults.

#include "bellows/strategy/backlog.h"
#include "bellows/strategy/combinators.h"
#include "control/state/envelope.h"
#include "support/rig.h"

namespace bellows::restore_test {

using namespace std::chrono_literals;
using absl::StatusCode;
using support::CountRig;
using support::FailsWith;
using support::InstanceRig;

const PoolOptions kOptions = {.name = "etl", .warm_up = 2min};

StrategyPtr Usual() { return Stabilize(Backlog({.idle_timeout = 1min}), {.shrink_window = 0s}); }

// Of a pool that has been idle for so long that it shrinks in its next round.
std::string AboutToShrink() {
  InstanceRig rig(kOptions, Usual(), {.instances = 3});
  rig.RunFor(2min);
  return rig.controller->Save().value();
}

// Refusing `state` must leave no trace.
absl::Status Refusal(std::string_view state, const PoolOptions& options = kOptions) {
  InstanceRig rig(options, Usual(), {.instances = 3});
  const std::string cold = rig.controller->Save().value();
  absl::Status status = rig.controller->Restore(state);
  EXPECT_EQ(rig.controller->Save().value(), cold);
  EXPECT_FALSE(rig.TickAfter(2min).shrinks());
  return status;
}

std::string Payload() { return std::string(internal::OpenState(AboutToShrink()).value()); }

TEST(Restore, SparesThePoolAnotherWarmUp) {
  InstanceRig rig(kOptions, Usual(), {.instances = 3});
  ASSERT_TRUE(rig.controller->Restore(AboutToShrink()).ok());
  EXPECT_TRUE(rig.TickAfter(2min).shrinks());
}

TEST(Restore, RefusesEveryTruncation) {
  const std::string state = AboutToShrink();
  for (std::size_t size = 0; size < state.size(); ++size) {
    ASSERT_TRUE(FailsWith(Refusal(state.substr(0, size)), StatusCode::kDataLoss, "truncated"));
  }
}

TEST(Restore, RefusesAFlipInAnyByte) {
  const std::string state = AboutToShrink();
  for (std::size_t at = 0; at < state.size(); ++at) {
    std::string damaged = state;
    damaged[at] = static_cast<char>(damaged[at] ^ (1 << at % 8));
    // Damage to the header can read as another program's file, another format or another length.
    const std::string cause = at < 8 ? "foreign" : at < 16 ? "saved state is" : "corrupt";
    ASSERT_THAT(std::string(Refusal(damaged).message()), ::testing::HasSubstr(cause)) << at;
  }
  EXPECT_TRUE(FailsWith(Refusal(state + "\n"), StatusCode::kDataLoss, "corrupt"));
}

TEST(Restore, RefusesASoundFrameAroundTooLittleOrTooMuch) {
  const std::string payload = Payload();
  for (std::size_t size = 0; size <= payload.size(); ++size) {
    const std::string wrong = size < payload.size() ? payload.substr(0, size) : payload + '\0';
    ASSERT_TRUE(
        FailsWith(Refusal(internal::SealState(wrong).value()), StatusCode::kDataLoss, "corrupt"));
  }
}

TEST(Restore, RefusesALaterFormatOrPart) {
  std::string state = AboutToShrink();
  state[8] = 2;
  EXPECT_TRUE(FailsWith(Refusal(state), StatusCode::kFailedPrecondition, "newer: it has format 2"));
  for (const std::string part : {"planner", "stabilize", "backlog"}) {
    std::string payload = Payload();
    payload[payload.find(part) + part.size()] = 2 * 9;
    EXPECT_TRUE(FailsWith(Refusal(internal::SealState(payload).value()),
                          StatusCode::kFailedPrecondition,
                          "newer: it has version 9 of \"" + part + "\""));
  }
}

TEST(Restore, RefusesWhatIsForeign) {
  const auto foreign = [](const absl::Status& status, const std::string& cause) {
    return FailsWith(status, StatusCode::kFailedPrecondition, "foreign: " + cause);
  };
  const std::string state = AboutToShrink();
  EXPECT_TRUE(foreign(Refusal("{\"instances\": 3}"), "bellows did not write it"));
  EXPECT_TRUE(foreign(Refusal(state, {.name = "web"}), "it is from the pool \"etl\", not \"web\""));
  EXPECT_TRUE(foreign(CountRig(kOptions, Usual()).controller->Restore(state),
                      "it is from the other kind of pool"));
}

TEST(Restore, ComesTooLateAfterARound) {
  InstanceRig rig(kOptions, Usual());
  rig.Tick();
  EXPECT_TRUE(FailsWith(rig.controller->Restore(AboutToShrink()), StatusCode::kFailedPrecondition,
                        "before the first round"));
}

TEST(Restore, MeasuresDowntimeByTheWallClockWhateverTheSteadyClocksOrigin) {
  const PoolOptions options = {.shrink_cooldown = 10min};
  CountRig before(options, Fixed(2), {.instances = 3});
  ASSERT_TRUE(before.Tick().shrinks());
  const std::string state = before.controller->Save().value();
  for (const Duration origin : {-1000h, 0h, 1000h}) {
    for (const Duration downtime : {9min, 10min}) {
      CountRig after(options, Fixed(1), {.instances = 2});
      ASSERT_TRUE(after.controller->Restore(state).ok());
      const Now now = {Time(origin), *before.pool->now().wall + downtime};
      EXPECT_EQ(after.controller->Tick(now).shrinks(), downtime == 10min);
    }
  }
}

TEST(Restore, LongDowntimeIsNoEvidenceOfIdleness) {
  InstanceRig rig(kOptions, Usual(), {.instances = 3});
  ASSERT_TRUE(rig.controller->Restore(AboutToShrink()).ok());
  EXPECT_TRUE(rig.TickAfter(1h).holds());
}

TEST(Restore, KeepsALaunchThatIsNotListedYet) {
  InstanceRig before({}, Fixed(1));
  before.pool->Inject(testing::Call::kLaunch, testing::Fault::kIgnored);
  before.Tick();
  InstanceRig after({}, Fixed(1));
  ASSERT_TRUE(after.controller->Restore(before.controller->Save().value()).ok());
  after.RunFor(5min);
  EXPECT_EQ(after.pool->calls(testing::Call::kLaunch), 0);
  after.Tick();
  EXPECT_EQ(after.events(Event::Kind::kLaunchExpired), 1);
}

}  // namespace bellows::restore_test
