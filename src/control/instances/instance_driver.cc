#include <algorithm>
#include <memory>
#include <tuple>
#include <vector>

#include "control/instances/instance_table.h"
#include "control/instances/launch_ids.h"
#include "control/planner/driver.h"

namespace bellows::internal {
namespace {

bool AboveMaxSlots(std::int64_t slots, const PoolOptions& options) {
  return options.max_slots && slots > *options.max_slots;
}

class InstanceDriver final : public Driver {
 public:
  explicit InstanceDriver(const PoolOptions& options) : launch_ids_(options.launch_id_seed) {}

  absl::Status Admit(const Snapshot& snapshot) override { return table_.Admit(snapshot); }

  Census Observe(const Snapshot& snapshot, Round& round) override {
    return table_.Observe(snapshot, round);
  }

  void Act(const Snapshot& snapshot, std::span<const std::size_t> victims, Round& round,
           Plan& plan) override {
    wants_drains_back_ = false;
    if (round.frozen()) return TakeBack(round, plan, /*only_in_force=*/true);
    const int change = plan.decision.target_instances - plan.decision.current_instances;
    // Before the releases, so that demand can save an instance that has just finished draining.
    const int returning = change > 0 ? Reclaim(snapshot, change, round, plan) : 0;
    ReleaseDrained(snapshot, round, plan);
    wants_drains_back_ = returning > 0;
    if (change > returning) Launch(change - returning, round, plan);
    if (change < 0) Shrink(snapshot, victims, round, plan);
  }

  void Confirm(const Action& action, const absl::Status& outcome, Round& round) override {
    if (InstanceTable::Entry* const entry = table_.Find(action.id)) {
      entry->record.life.Confirm({action.id, nullptr, round}, action, outcome);
    }
  }

  void ReleaseDrained(const Snapshot& snapshot, Round& round, Plan& plan) override {
    if (round.frozen() || table_.leaving_instances() == 0) return;
    const Instance* next = snapshot.instances.data();
    for (InstanceTable::Entry& entry : table_.listed()) {
      const Instance* const instance = next++;
      if (wants_drains_back_ && entry.record.life.returnable()) continue;
      entry.record.life.Leave({entry.id, instance, round}, plan.actions);
    }
    for (InstanceTable::Entry& launch : table_.unlisted()) {
      launch.record.life.Leave({launch.id, nullptr, round}, plan.actions);
    }
  }

  void TakeBackDrains(Round& round, Plan& plan) override {
    TakeBack(round, plan, /*only_in_force=*/false);
  }

  void Persist(Archive& archive) override { archive(launch_ids_, table_); }

 private:
  // An instance or launch that could be picked. The lowest rank goes first.
  struct Candidate {
    enum class Group : std::uint8_t { kBooting, kPreferred, kUnready, kOther };

    auto rank() const { return std::tie(group, order, age, entry->id); }

    InstanceTable::Entry* entry = nullptr;
    int slots = 0;
    int busy_slots = 0;
    Group group = Group::kOther;
    std::int64_t order = 0;
    Duration age{};
  };

  void SortCandidates() {
    std::sort(candidates_.begin(), candidates_.end(),
              [](const Candidate& a, const Candidate& b) { return a.rank() < b.rank(); });
  }

  // Undoes the drains that are ours to undo.
  void TakeBack(Round& round, Plan& plan, bool only_in_force) {
    if (round.standby || (only_in_force && table_.leaving_instances() == 0)) return;
    for (InstanceTable::Entry& entry : table_.listed()) {
      Lifecycle& life = entry.record.life;
      const bool ours = round.options.dry_run ? life.own_drain() : life.returnable();
      if (ours && (life.bar_in_force() || !only_in_force)) {
        life.TakeBack({entry.id, nullptr, round}, plan.actions);
      }
    }
  }

  // Meets up to `wanted` of the growth from draining instances, the busiest first since they would
  // stay longest anyway. Returns how many need no launch.
  int Reclaim(const Snapshot& snapshot, int wanted, Round& round, Plan& plan) {
    if (table_.census().returnable_instances == 0) return 0;
    candidates_.clear();
    for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
      InstanceTable::Entry& entry = table_.listed()[i];
      if (!entry.record.life.returnable()) continue;
      const bool in_force = entry.record.life.bar_in_force();
      candidates_.push_back(
          {.entry = &entry,
           .slots = table_.census().statuses[i].slots,
           .group = in_force ? Candidate::Group::kPreferred : Candidate::Group::kOther,
           .order = -snapshot.instances[i].busy_slots});
    }
    SortCandidates();
    int returning = 0;
    std::int64_t slots = table_.census().capacity_slots;
    for (const Candidate& candidate : candidates_) {
      if (returning == wanted) break;
      if (AboveMaxSlots(slots + candidate.slots, round.options)) continue;
      slots += candidate.slots;
      ++returning;
      // A drain that is not in force yet is taken back as soon as it is.
      Lifecycle& life = candidate.entry->record.life;
      if (life.bar_in_force()) life.TakeBack({candidate.entry->id, nullptr, round}, plan.actions);
    }
    return returning;
  }

  void Launch(int wanted, Round& round, Plan& plan) {
    const PoolOptions& options = round.options;
    // The guard let this through for drains that have turned out too large to take back.
    if (round.growth.BackingOff(options.backoff, round.now)) {
      return HoldAt(plan.decision, plan.decision.target_instances - wanted, Guard::kBackoff);
    }
    const Census& census = table_.census();
    std::int64_t room = Excess(options.max_instances,
                               AddCounts(census.current_instances, table_.leaving_instances()));
    if (options.max_slots) {
      const std::int64_t used_slots = census.capacity_slots + table_.leaving_slots();
      room = std::min(room, Excess(*options.max_slots, used_slots) / options.slots_per_instance);
    }
    const int launches = std::min(wanted, ToCount(room));
    HoldAt(plan.decision, plan.decision.target_instances - (wanted - launches), Guard::kMax);
    for (int i = 0; i < launches; ++i) {
      InstanceTable::Entry& launch = table_.AddLaunch(launch_ids_.Next());
      launch.record.life.Launch({launch.id, nullptr, round}, plan.actions);
    }
  }

  // Booting instances, newest first; the strategy's choice; unready ones; then the least busy and,
  // among those, the longest idle.
  void RankVictims(const Snapshot& snapshot, std::span<const std::size_t> preferred,
                   const Round& round) {
    const auto booting = [&](InstanceTable::Entry& entry, int slots) -> Candidate {
      return {.entry = &entry,
              .slots = slots,
              .group = Candidate::Group::kBooting,
              .age = Elapsed(entry.record.life.since(), round.now)};
    };
    candidates_.clear();
    for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
      InstanceTable::Entry& entry = table_.listed()[i];
      const InstanceStatus& status = table_.census().statuses[i];
      const bool unready = status.state == InstanceState::kUnready;
      candidates_.push_back(
          entry.record.life.booting()
              ? booting(entry, status.slots)
              : Candidate{.entry = &entry,
                          .slots = status.slots,
                          .busy_slots = snapshot.instances[i].busy_slots,
                          .group = unready ? Candidate::Group::kUnready : Candidate::Group::kOther,
                          .order = snapshot.instances[i].busy_slots,
                          .age = -status.idle_for.value_or(Duration::zero())});
    }
    std::int64_t order = 0;
    for (const std::size_t i : preferred) {
      if (i >= candidates_.size() || candidates_[i].group <= Candidate::Group::kPreferred) continue;
      candidates_[i].group = Candidate::Group::kPreferred;
      candidates_[i].order = order++;
    }
    for (InstanceTable::Entry& launch : table_.unlisted()) {
      candidates_.push_back(booting(launch, round.options.slots_per_instance));
    }
    std::erase_if(candidates_, [](const Candidate& candidate) {
      const InstanceTable::Record& record = candidate.entry->record;
      return !record.managed || !(record.life.booting() || record.life.working());
    });
    SortCandidates();
  }

  int BusyDrains(const Snapshot& snapshot) {
    int drains = 0;
    for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
      if (table_.listed()[i].record.life.draining() && snapshot.instances[i].busy_slots > 0) {
        ++drains;
      }
    }
    return drains;
  }

  void Shrink(const Snapshot& snapshot, std::span<const std::size_t> preferred, Round& round,
              Plan& plan) {
    RankVictims(snapshot, preferred, round);
    int drain_room =
        round.options.max_draining_instances.value_or(kMaxCount) - BusyDrains(snapshot);
    const PoolOptions& options = round.options;
    std::int64_t slots = table_.census().capacity_slots;
    int size = plan.decision.current_instances;
    const auto above_max = [&] {
      return size > options.max_instances || AboveMaxSlots(slots, options);
    };
    // The maximum in instances supposes victims of the usual size, and larger ones meet it sooner.
    const bool only_for_max =
        above_max() && plan.decision.target_instances >= plan.status.max_instances;
    Guard obstacle = Guard::kNoVictim;
    // The maximum wins a conflict, but only once the victims that spare the minimum have gone.
    for (const bool spare_min : {true, false}) {
      for (const Candidate& victim : candidates_) {
        if (size == plan.decision.target_instances) break;
        if ((only_for_max || !spare_min) && !above_max()) break;
        Lifecycle& life = victim.entry->record.life;
        if (life.leaving()) continue;
        if (spare_min && slots - victim.slots < options.min_slots) {
          obstacle = Guard::kMin;
        } else if (victim.busy_slots > 0 && drain_room <= 0) {
          obstacle = Guard::kDrainLimit;
        } else {
          life.Drain({victim.entry->id, nullptr, round}, plan.actions);
          slots -= victim.slots;
          if (victim.busy_slots > 0) --drain_room;
          --size;
        }
      }
    }
    if (only_for_max && !above_max()) obstacle = Guard::kMax;
    HoldAt(plan.decision, size, obstacle);
  }

  InstanceTable table_;
  LaunchIds launch_ids_;
  std::vector<Candidate> candidates_;
  // This round's growth counts on drains that it could not take back yet, so none is released.
  bool wants_drains_back_ = false;
};

}  // namespace

std::unique_ptr<Driver> MakeInstanceDriver(const PoolOptions& options) {
  return std::make_unique<InstanceDriver>(options);
}

}  // namespace bellows::internal
