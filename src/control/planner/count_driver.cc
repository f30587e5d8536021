#include <algorithm>
#include <memory>
#include <optional>

#include "bellows/rules/roster.h"
#include "control/planner/driver.h"
#include "control/planner/snapshot_check.h"

namespace bellows::internal {
namespace {

class CountDriver final : public Driver {
 public:
  absl::Status Admit(const Snapshot& snapshot) override {
    if (snapshot.instances.empty()) return absl::OkStatus();
    if (!listing_) listing_ = std::make_unique<Listing>();
    return CheckUnique(snapshot, listing_->roster.Match(snapshot.instances));
  }

  Census Observe(const Snapshot& snapshot, Round& round) override {
    const int requested = snapshot.requested_instances;
    Reconcile(requested, round);

    const std::int64_t slots = round.options.slots_per_instance;
    const int observed = snapshot.observed_instances.value_or(requested);
    const int ready = std::min(snapshot.ready_instances.value_or(observed), requested);
    Census census = {.ready_instances = ready,
                     .booting_instances = requested - ready,
                     .current_instances = requested,
                     .draining_instances = snapshot.draining_instances,
                     .capacity_slots = requested * slots,
                     .joined_slots = AddCounts(ready, snapshot.draining_instances) * slots,
                     .smallest_slots = round.options.slots_per_instance};
    if (!snapshot.instances.empty()) List(snapshot, round.options, census);
    return census;
  }

  void Act(const Snapshot& snapshot, std::span<const std::size_t> /*victims*/, Round& round,
           Plan& plan) override {
    Decision& decision = plan.decision;
    if (round.frozen() || decision.holds()) return;
    if (resize_ && resize_->pending) {
      return HoldAt(decision, decision.current_instances, Guard::kPendingAction);
    }
    resize_ = Resize{.from = decision.current_instances,
                     .to = decision.target_instances,
                     .asked = round.now,
                     .serial = ++round.last_serial};
    plan.actions.push_back({.kind = Action::Kind::kResize,
                            .instances = resize_->to,
                            .version = snapshot.version,
                            .serial = resize_->serial});
  }

  void Confirm(const Action& action, const absl::Status& outcome, Round& round) override {
    if (!resize_ || !resize_->pending || action.serial != resize_->serial) return;
    if (outcome.ok()) {
      Succeed(round);
    } else if (absl::IsAborted(outcome)) {
      resize_.reset();
    } else {
      Fail(round);
    }
  }

  void Persist(Archive& archive) override { archive(expected_, resize_); }

 private:
  // Kept after a failure, which may have been only a lost reply.
  struct Resize {
    void Persist(Archive& archive) { archive(from, to, asked, serial, pending); }

    int from = 0;
    int to = 0;
    Time asked{};
    std::uint64_t serial = 0;
    bool pending = true;
  };

  // Most pools with only a count list nothing, and need none of this.
  struct Listing {
    struct Nothing {};
    Roster<Nothing> roster;
    std::vector<InstanceStatus> statuses;
  };

  void Reconcile(int requested, Round& round) {
    if (resize_ && requested == resize_->to) {
      Succeed(round);
    } else if (resize_ && resize_->pending &&
               Elapsed(resize_->asked, round.now) >= round.options.action_timeout) {
      Fail(round);
    }
    if (expected_ && requested != *expected_ && !round.standby) {
      round.events.push_back({.kind = Event::Kind::kOutsideResize, .instances = requested});
      round.changed_outside = true;
    }
    expected_ = requested;
  }

  void List(const Snapshot& snapshot, const PoolOptions& options, Census& census) {
    listing_->roster.Commit(snapshot.instances, [](const auto& /*gone*/) {});
    listing_->statuses.resize(snapshot.instances.size());
    InstanceStatus* status = listing_->statuses.data();
    for (const Instance& instance : snapshot.instances) {
      status->state = instance.state;
      status->slots = instance.slots.value_or(options.slots_per_instance);
      ++status;
      if (instance.state == InstanceState::kDraining) {
        census.draining_busy_slots += instance.busy_slots;
      }
    }
    census.statuses = listing_->statuses;
  }

  Outcomes& OutcomesOfResize(Round& round) const {
    return resize_->to > resize_->from ? round.growth : round.shrinking;
  }

  void Succeed(Round& round) {
    OutcomesOfResize(round) = {.last_success = round.now};
    expected_ = resize_->to;
    resize_.reset();
  }

  void Fail(Round& round) {
    OutcomesOfResize(round).NoteFailure(round.now);
    resize_->pending = false;
  }

  // What the next snapshot shows unless someone else resizes the pool.
  std::optional<int> expected_;
  std::optional<Resize> resize_;
  std::unique_ptr<Listing> listing_;
};

}  // namespace

std::unique_ptr<Driver> MakeCountDriver() { return std::make_unique<CountDriver>(); }

}  // namespace bellows::internal
