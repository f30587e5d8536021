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

  Census Observe(const Snapshot& snapshot, PlannerState& planner) override {
    const int requested = snapshot.requested_instances;
    Reconcile(requested, planner);

    const std::int64_t slots = planner.options.slots_per_instance;
    const int observed = snapshot.observed_instances.value_or(requested);
    const int ready = std::min(snapshot.ready_instances.value_or(observed), requested);
    Census census = {.ready_instances = ready,
                     .booting_instances = requested - ready,
                     .current_instances = requested,
                     .draining_instances = snapshot.draining_instances,
                     .capacity_slots = requested * slots,
                     .joined_slots = AddCounts(ready, snapshot.draining_instances) * slots,
                     .smallest_slots = planner.options.slots_per_instance};
    if (!snapshot.instances.empty()) List(snapshot, planner.options, census);
    return census;
  }

  void Act(const Snapshot& snapshot, std::span<const std::size_t> /*victims*/,
           PlannerState& planner, Plan& plan) override {
    Decision& decision = plan.decision;
    if (planner.frozen() || decision.holds()) return;
    if (resize_ && resize_->pending) {
      return HoldAt(decision, decision.current_instances, Guard::kPendingAction);
    }
    resize_ = Resize{.from = decision.current_instances,
                     .to = decision.target_instances,
                     .asked = planner.now,
                     .serial = ++planner.last_serial};
    plan.actions.push_back({.kind = Action::Kind::kResize,
                            .instances = resize_->to,
                            .version = snapshot.version,
                            .serial = resize_->serial});
  }

  void Confirm(const Action& action, const absl::Status& outcome, PlannerState& planner) override {
    if (!resize_ || !resize_->pending || action.serial != resize_->serial) return;
    if (outcome.ok()) {
      Succeed(planner);
    } else if (absl::IsAborted(outcome)) {
      resize_.reset();
    } else {
      Fail(planner);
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

  void Reconcile(int requested, PlannerState& planner) {
    if (resize_ && requested == resize_->to) {
      Succeed(planner);
    } else if (resize_ && resize_->pending &&
               Elapsed(resize_->asked, planner.now) >= planner.options.action_timeout) {
      Fail(planner);
    }
    if (expected_ && requested != *expected_ && !planner.standby) {
      planner.events.push_back({.kind = Event::Kind::kOutsideResize, .instances = requested});
      planner.changed_outside = true;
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

  Outcomes& OutcomesOfResize(PlannerState& planner) const {
    return resize_->to > resize_->from ? planner.growth : planner.shrinking;
  }

  void Succeed(PlannerState& planner) {
    OutcomesOfResize(planner) = {.last_success = planner.now};
    expected_ = resize_->to;
    resize_.reset();
  }

  void Fail(PlannerState& planner) {
    OutcomesOfResize(planner).NoteFailure(planner.now);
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
