#include "control/instances/instance_table.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "control/instances/lifetimes.h"
#include "control/planner/snapshot_check.h"

namespace bellows::internal {
namespace {

InstanceState ReconciledState(const Instance& instance, const Lifecycle& life) {
  if (life.broken() || life.leaving_as_broken()) return InstanceState::kFailed;
  if (instance.state == InstanceState::kFailed) return instance.state;
  if (life.condemned()) return InstanceState::kDraining;
  if (!instance.managed) return instance.state;
  if (life.leaving()) return InstanceState::kDraining;
  // Listed as draining but not leaving: it is being taken back.
  return instance.state == InstanceState::kDraining ? InstanceState::kReady : instance.state;
}

void ObserveLife(Lifecycle& life, const Lifecycle::Subject& subject) {
  if (subject.planner.overlong_round) life.Postpone(subject, *subject.planner.overlong_round);
  life.Observe(subject);
}

// As for an instance that is ready and working.
inline void NoteUse(const Instance& instance, int default_slots, Time now, bool after_gap,
                    InstanceTable::Record& record, InstanceStatus& status) {
  record.managed = instance.managed;
  status.state = InstanceState::kReady;
  status.slots = instance.slots.value_or(default_slots);
  status.in_reserve = false;
  // Work seen in the previous round may have lasted until just now.
  record.activity.Note(instance, now, after_gap || !record.was_at_rest, status);
  record.was_at_rest = instance.busy_slots == 0;
}

}  // namespace

absl::Status InstanceTable::Admit(const Snapshot& snapshot) {
  return MatchInstances(snapshot, roster_);
}

const Census& InstanceTable::Observe(const Snapshot& snapshot, PlannerState& planner) {
  roster_.Commit(snapshot.instances, [&](Entry& gone) {
    Record& record = gone.record;
    if (!record.managed || !record.life.Vanish({gone.id, nullptr, planner}, !record.was_at_rest))
      return;
    vanished_.push_back(gone.id);
    AddLaunch(gone.id).record = record;
  });
  statuses_.resize(snapshot.instances.size());
  const int default_slots = planner.options.slots_per_instance;
  census_ = {.smallest_slots = default_slots, .statuses = statuses_};
  leaving_instances_ = 0;
  other_slots_ = 0;
  turnover_ = {};
  old_.clear();
  successors_.clear();
  has_zones_ = false;
  for (std::size_t i = 0; (i = ObservePlain(snapshot, i, planner)) < statuses_.size(); ++i) {
    const Instance& instance = snapshot.instances[i];
    Record& record = listed()[i].record;
    Follow(instance, record, planner);
    NoteUse(instance, default_slots, planner.now, planner.after_gap, record, statuses_[i]);
    record.was_at_rest = record.was_at_rest && record.life.working();
    census_.smallest_slots = std::min(census_.smallest_slots, statuses_[i].slots);
    has_zones_ = has_zones_ || !instance.zone.empty();
    if (record.life.successor() || record.life.awaits_renewal()) {
      (record.life.successor() ? successors_ : old_).push_back(i);
    } else {
      Count(instance, record, planner, statuses_[i]);
    }
  }

  ObserveUnlisted(planner);
  PairSuccessors(snapshot, planner);
  CountLaunches(planner);
  census_.occupied_instances =
      census_.current_instances + leaving_instances_ + census_.successor_instances;
  census_.reusable_instances = census_.returnable_instances;
  has_observed_ = true;
  return census_;
}

// Nearly every instance is simply working, so that case is counted in registers, with no call.
std::size_t InstanceTable::ObservePlain(const Snapshot& snapshot, std::size_t first,
                                        const PlannerState& planner) {
  const int default_slots = planner.options.slots_per_instance;
  const bool renews = planner.options.max_instance_age.has_value();
  const Duration renewal_age = RenewalAge(planner.options).value_or(Duration::max());
  const Time now = planner.now;
  const bool after_gap = planner.after_gap;
  int unmanaged = 0;
  int smallest_slots = census_.smallest_slots;
  std::int64_t slots = 0;
  std::size_t zone_bytes = 0;
  Entry* entry = listed().data() + first;
  InstanceStatus* status = statuses_.data() + first;
  for (const Instance& instance : std::span(snapshot.instances).subspan(first)) {
    Record& record = entry->record;
    if (instance.state != InstanceState::kReady || instance.evicting || !record.life.settled() ||
        (renews && record.life.Age(instance, now) >= renewal_age)) {
      break;
    }
    const int own_slots = instance.slots.value_or(default_slots);
    unmanaged += instance.managed ? 0 : 1;
    smallest_slots = std::min(smallest_slots, own_slots);
    slots += own_slots;
    zone_bytes |= instance.zone.size();
    NoteUse(instance, default_slots, now, after_gap, record, *status);
    ++entry;
    ++status;
  }
  const auto end = static_cast<std::size_t>(status - statuses_.data());
  const auto working = static_cast<int>(end - first);
  census_.unmanaged_instances += unmanaged;
  census_.ready_instances += working;
  census_.current_instances += working;
  census_.capacity_slots += slots;
  census_.ready_slots += slots;
  census_.joined_slots += slots;
  census_.smallest_slots = smallest_slots;
  has_zones_ = has_zones_ || zone_bytes != 0;
  return end;
}

void InstanceTable::Follow(const Instance& instance, Record& record, PlannerState& planner) {
  const Lifecycle::Subject subject = {instance.id, &instance, planner};
  if (record.life.is_new()) {
    Entry* const launch =
        FindUnlisted(instance.launch_id.empty() ? instance.id : instance.launch_id);
    if (launch != nullptr) record.life = std::exchange(launch->record.life, {});
  }
  if (record.life.ObserveLifetime(subject)) ++turnover_.evicted;
  if (!instance.managed) return record.life.ObserveUnmanaged(subject);
  if (record.life.is_new()) record.life.Adopt(subject, !has_observed_);
  ObserveLife(record.life, subject);
  if (record.life.broken()) record.life.Promote();
}

// A successor that takes work supersedes the oldest instance. One that has none left to supersede,
// as after a crash, simply joins the pool.
void InstanceTable::PairSuccessors(const Snapshot& snapshot, PlannerState& planner) {
  const std::vector<Instance>& instances = snapshot.instances;
  const auto life = [&](std::size_t i) -> Lifecycle& { return listed()[i].record.life; };
  std::ranges::sort(old_, {}, [&](std::size_t i) {
    return std::tuple(-life(i).Age(instances[i], planner.now), instances[i].busy_slots,
                      std::string_view(instances[i].id));
  });
  auto oldest = old_.begin();
  for (const std::size_t i : successors_) {
    if (!TakesWork(instances[i].state)) continue;
    life(i).Promote();
    if (oldest == old_.end() || planner.only_watching()) continue;
    const Instance& old = instances[*oldest];
    life(*oldest++).Condemn({old.id, &old, planner}, Lifecycle::Fate::kSuperseded);
    ++turnover_.superseded;
  }
  auto unpaired = old_.end() - oldest;
  const auto pair = [&](Lifecycle& launch) {
    if (launch.successor() && unpaired-- <= 0) launch.Promote();
  };
  for (const std::size_t i : successors_) pair(life(i));
  for (Entry& launch : unlisted_) pair(launch.record.life);

  const auto count = [&](std::size_t i) {
    Count(instances[i], listed()[i].record, planner, statuses_[i]);
  };
  std::ranges::for_each(old_, count);
  std::ranges::for_each(successors_, count);
  old_.erase(old_.begin(), oldest);
}

void InstanceTable::Count(const Instance& instance, const Record& record,
                          const PlannerState& planner, InstanceStatus& status) {
  status.state = ReconciledState(instance, record.life);
  status.in_reserve = IsPaidReserve(instance, record.life, planner);
  if (record.life.successor()) {
    ++census_.successor_instances;
    other_slots_ += status.slots;
    return;
  }
  if (record.life.condemned()) {
    const Lifecycle::Fate fate = record.life.fate();
    if (instance.managed) ++turnover_.condemned;
    if (fate != Lifecycle::Fate::kEvicted) ++turnover_.renewed;
    if (fate != Lifecycle::Fate::kEvicted && !record.life.leaving()) ++turnover_.renewed_undrained;
    if (fate == Lifecycle::Fate::kMakesRoom) ++census_.making_room_instances;
    census_.replaced_busy_slots += instance.busy_slots;
  }
  if (record.life.on_trial()) ++census_.on_trial_instances;
  if (record.life.broken() || record.life.leaving_as_broken()) ++census_.broken_instances;
  if (record.life.leaving() || record.life.broken() || status.state == InstanceState::kDraining) {
    ++leaving_instances_;
    other_slots_ += status.slots;
    if (record.life.reclaimable()) ++census_.returnable_instances;
  }
  if (status.state == InstanceState::kFailed || status.state == InstanceState::kDraining) {
    census_.draining_busy_slots += instance.busy_slots;
    if (status.state == InstanceState::kFailed) return;
    ++census_.draining_instances;
  } else {
    ++census_.current_instances;
    if (!instance.managed) ++census_.unmanaged_instances;
    census_.capacity_slots += status.slots;
  }
  if (TakesWork(status.state)) {
    ++census_.ready_instances;
    census_.ready_slots += status.slots;
  }
  if (status.state == InstanceState::kBooting) {
    ++census_.booting_instances;
  } else {
    census_.joined_slots += status.slots;
  }
}

void InstanceTable::ObserveUnlisted(PlannerState& planner) {
  for (const std::string& id : vanished_) {
    Lifecycle& life = FindUnlisted(id)->record.life;
    if (life.booting()) life.VanishWhileBooting({id, nullptr, planner});
  }
  vanished_.clear();
  // A new life cycle here is one that a listed instance has just taken over.
  std::erase_if(unlisted_, [&](const Entry& launch) {
    const Lifecycle& life = launch.record.life;
    return !(life.booting() || life.leaving()) || life.ReleasedLongAgo(planner.now);
  });
  for (Entry& launch : unlisted_) {
    Lifecycle& life = launch.record.life;
    if (!life.released()) ObserveLife(life, {launch.id, nullptr, planner});
  }
}

void InstanceTable::CountLaunches(const PlannerState& planner) {
  const int slots = planner.options.slots_per_instance;
  for (const Entry& launch : unlisted_) {
    const Lifecycle& life = launch.record.life;
    // Kept only to be recognised, should it be listed before its release takes effect.
    if (life.released()) continue;
    if (life.leaving() || life.successor()) {
      ++(life.leaving() ? leaving_instances_ : census_.successor_instances);
      other_slots_ += slots;
    } else {
      ++census_.booting_instances;
      ++census_.current_instances;
      census_.capacity_slots += slots;
    }
  }
}

std::vector<InstanceTable::Entry>::iterator InstanceTable::UnlistedPlace(std::string_view id) {
  return std::partition_point(unlisted_.begin(), unlisted_.end(),
                              [&](const Entry& launch) { return launch.id < id; });
}

InstanceTable::Entry& InstanceTable::AddLaunch(std::string id) {
  const auto place = UnlistedPlace(id);
  return *unlisted_.insert(place, {.id = std::move(id)});
}

InstanceTable::Entry* InstanceTable::FindUnlisted(std::string_view id) {
  const auto place = UnlistedPlace(id);
  return place != unlisted_.end() && place->id == id ? &*place : nullptr;
}

InstanceTable::Entry* InstanceTable::Find(std::string_view id) {
  Entry* const listed = roster_.Find(id);
  return listed != nullptr ? listed : FindUnlisted(id);
}

void InstanceTable::Persist(Archive& archive) {
  archive(has_observed_, roster_);
  archive.Each(unlisted_, [&](Entry& launch) { archive(launch.id, launch.record.life); });
  archive.Require(std::is_sorted(unlisted_.begin(), unlisted_.end(),
                                 [](const Entry& a, const Entry& b) { return a.id < b.id; }),
                  "launches are out of order");
}

void InstanceTable::PersistVersion2(Archive& archive) {
  for (Entry& entry : listed()) entry.record.life.PersistVersion2(archive);
  for (Entry& launch : unlisted_) launch.record.life.PersistVersion2(archive);
}

}  // namespace bellows::internal
