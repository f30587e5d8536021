#include "control/instances/victims.h"

#include <algorithm>

namespace bellows::internal {
namespace {

bool IsCandidate(const InstanceTable::Record& record) {
  return record.managed && !record.life.broken() &&
         (record.life.working() || record.life.booting());
}

}  // namespace

void VictimQueue::Start(InstanceTable& table, const Snapshot& snapshot,
                        std::span<const std::size_t> preferred, const PlannerState& planner,
                        int wanted) {
  table_ = &table;
  snapshot_ = &snapshot;
  planner_ = &planner;
  places_.assign(snapshot.instances.size(), 0);
  int place = 0;
  for (const std::size_t i : preferred) {
    if (i < places_.size() && places_[i] == 0) places_[i] = ++place;
  }
  batch_size_ = static_cast<std::size_t>(std::max(wanted, 1));
  after_.reset();
  batch_.clear();
  next_ = 0;
  more_ = true;
  // With none booting, the preferred are the first batch, and need no pass over the pool.
  if (table.census().booting_instances > 0) return;
  for (const std::size_t i : preferred) {
    if (i >= places_.size() || !IsCandidate(table.listed()[i].record)) continue;
    if (batch_.empty() || places_[i] > batch_.back().order) batch_.push_back(Listed(i));
  }
}

const Victim* VictimQueue::Next() {
  if (next_ == batch_.size() && more_) {
    if (!batch_.empty()) after_ = batch_.back();
    SelectBatch();
    batch_size_ *= 16;
  }
  return next_ < batch_.size() ? &batch_[next_++] : nullptr;
}

Victim VictimQueue::Booting(InstanceTable::Entry& entry, int slots) const {
  return {.entry = &entry,
          .slots = slots,
          .group = Victim::kBooting,
          .age = Elapsed(entry.record.life.since(), planner_->now)};
}

inline Victim VictimQueue::Listed(std::size_t index) const {
  InstanceTable::Entry& entry = table_->listed()[index];
  const InstanceStatus& status = table_->census().statuses[index];
  if (entry.record.life.booting()) return Booting(entry, status.slots);
  const int busy_slots = snapshot_->instances[index].busy_slots;
  const int group = status.state == InstanceState::kUnready ? Victim::kUnready : Victim::kRest;
  return {.entry = &entry,
          .slots = status.slots,
          .busy_slots = busy_slots,
          .group = places_[index] > 0 ? Victim::kPreferred : group,
          .order = places_[index] > 0 ? places_[index] : busy_slots,
          .age = -status.idle_for.value_or(Duration::zero())};
}

void VictimQueue::SelectBatch() {
  batch_.clear();
  next_ = 0;
  more_ = false;
  // The best that has been left out.
  Victim beyond = {.group = Victim::kRest + 1};
  const auto keep_best = [&] {
    const auto cut = batch_.begin() + static_cast<std::ptrdiff_t>(batch_size_);
    std::nth_element(batch_.begin(), cut, batch_.end());
    beyond = *cut;
    batch_.erase(cut, batch_.end());
    more_ = true;
  };
  const auto gather = [&](Victim victim) {
    if (after_ && !(*after_ < victim)) return;
    batch_.push_back(victim);
    // Gathering twice the batch before each cut keeps the whole pass linear.
    if (batch_.size() > 2 * batch_size_) keep_best();
  };
  const std::span<InstanceTable::Entry> listed = table_->listed();
  for (std::size_t i = 0; i < listed.size(); ++i) {
    if (IsCandidate(listed[i].record) && Listed(i) < beyond) gather(Listed(i));
  }
  for (InstanceTable::Entry& launch : table_->unlisted()) {
    const Victim victim = Booting(launch, planner_->options.slots_per_instance);
    if (IsCandidate(launch.record) && victim < beyond) gather(victim);
  }
  if (batch_.size() > batch_size_) keep_best();
  std::sort(batch_.begin(), batch_.end());
}

}  // namespace bellows::internal
