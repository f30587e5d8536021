// Both accessors over one World, as unhelpful as their contract allows. Time passes between any two
// calls, so jobs start and boots end behind the controller's back.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bellows/control/pool_accessor.h"
#include "faults/referee.h"
#include "faults/world.h"

namespace bellows::faults {

enum class Spoil : std::uint8_t {
  kNone,
  // These three leave nothing to read.
  kMissing,
  kStale,
  kNotANumber,
  kPartlyMissing,
  kAbsurd,
};

// The longest that a bar on a booting instance takes. Every action_timeout is well above it.
inline constexpr Duration kBootBarDelay = std::chrono::seconds(10);

class HostileHost final : public PoolAccessor, public InstancePoolAccessor {
 public:
  HostileHost(World& world, Referee& referee, const Orders& orders)
      : world_(world), dice_(world.dice), referee_(referee), orders_(orders) {}

  absl::Status Observe(Snapshot& snapshot) override;
  absl::Status Resize(int instances, std::string_view version) override;
  absl::Status Launch(std::string_view launch_id) override;
  absl::Status SetDraining(std::string_view id, bool draining) override;
  absl::Status Release(std::string_view id) override;

  // Of the calls that change the pool.
  double fault_share = 0;
  // Time passes between calls.
  bool slow = true;
  Spoil spoil = Spoil::kNone;
  bool signals_on_instances = false;
  // The controller's process dies after this many calls: no later one arrives.
  std::optional<int> calls_until_crash;
  // If set, gets a line for each call.
  std::string* log = nullptr;
  std::int64_t changes_asked = 0;
  std::int64_t faults = 0;
  // Asked for by launches and resizes, whether or not they came.
  std::int64_t instances_asked = 0;

 private:
  enum class Mishap : std::uint8_t {
    kNone,
    kError,
    kThrow,
    kIgnored,
    kLostReply,
    kLate,
    kLateAndLostReply,
  };

  struct Fate {
    bool takes_effect() const { return mishap == Mishap::kNone || mishap >= Mishap::kLostReply; }
    bool late() const { return mishap >= Mishap::kLate; }
    bool confirmed() const {
      return mishap == Mishap::kNone || mishap == Mishap::kIgnored || mishap == Mishap::kLate;
    }

    Mishap mishap = Mishap::kNone;
    Time effect_at{};
  };

  bool Arrives();
  Fate Roll(std::string_view call, std::string_view subject);
  absl::Status Reply(const Fate& fate, bool found = true);
  void Bar(Machine& machine, Fate& fate);
  void Lift(Machine& machine, const Fate& fate);
  void Describe(Snapshot& snapshot) const;
  void MeasureBadly(Snapshot& snapshot);
  void SpoilMeasurements(Snapshot& snapshot);

  World& world_;
  Dice& dice_;
  Referee& referee_;
  const Orders& orders_;
  // The latest true measurement, which an old reading repeats.
  Load measured_load_;
  double measured_memory_ = 0;
  Time measured_at_{};
};

}  // namespace bellows::faults
