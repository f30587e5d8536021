// What a planner remembers of each instance and launch, reconciled with every snapshot.

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "bellows/rules/idle.h"
#include "bellows/rules/roster.h"
#include "control/instances/lifecycle.h"
#include "control/planner/driver.h"

namespace bellows::internal {

class InstanceTable {
 public:
  struct Record {
    void Persist(Archive& archive) {
      archive(life, activity.last_work, activity.jobs_started, was_at_rest, managed);
    }

    Lifecycle life;
    Activity activity;
    // In the previous round it had no work and could have taken some.
    bool was_at_rest = false;
    bool managed = true;
  };
  using Entry = Roster<Record>::Entry;

  // As in Driver.
  absl::Status Admit(const Snapshot& snapshot);
  const Census& Observe(const Snapshot& snapshot, PlannerState& planner);

  // These describe the latest snapshot.
  const Census& census() const { return census_; }
  // Instances and launches that are broken or on their way out. They count against the maximum.
  int leaving_instances() const { return leaving_instances_; }
  std::int64_t leaving_slots() const { return leaving_slots_; }
  // In the snapshot's order.
  std::span<Entry> listed() { return roster_.entries(); }
  // Launches that it does not show, sorted by id.
  std::span<Entry> unlisted() { return unlisted_; }

  Entry& AddLaunch(std::string id);
  Entry* Find(std::string_view id);
  void Persist(Archive& archive);
  void PersistVersion2(Archive& archive);

 private:
  std::vector<Entry>::iterator UnlistedPlace(std::string_view id);
  Entry* FindUnlisted(std::string_view id);
  void Follow(const Instance& instance, Record& record, PlannerState& planner);
  void ObserveUnlisted(PlannerState& planner);
  void Count(const Instance& instance, const Record& record, const InstanceStatus& status);

  Roster<Record> roster_;
  std::vector<Entry> unlisted_;
  // Booting instances that have just left the list, perhaps to return under another id.
  std::vector<std::string> vanished_;
  std::vector<InstanceStatus> statuses_;
  Census census_;
  int leaving_instances_ = 0;
  std::int64_t leaving_slots_ = 0;
  bool has_observed_ = false;
};

}  // namespace bellows::internal
