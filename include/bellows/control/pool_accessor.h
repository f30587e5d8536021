// The host's side: how a Controller sees and changes a pool. Implement one of the two.
//
// A call that fails or throws costs one round. Calls must be idempotent, because one whose reply
// was lost is repeated, and should return promptly: the work they start may finish later.
// Threads: called by whichever thread runs the round, one call at a time, with no lock held.

#pragma once

#include <string_view>

#include "absl/status/status.h"
#include "bellows/model/snapshot.h"

namespace bellows {

// A pool with only a count, which picks and drains its own victims.
class PoolAccessor {
 public:
  virtual ~PoolAccessor() = default;

  // Fills `snapshot`, which arrives cleared. Set at least requested_instances.
  virtual absl::Status Observe(Snapshot& snapshot) = 0;

  // Asks for a size, which later snapshots then show as requested_instances. `version` is that of
  // the snapshot behind the decision; return kAborted if the pool has changed since.
  virtual absl::Status Resize(int instances, std::string_view version) = 0;
};

// A pool of named instances. This buys victim choice, graceful drains and boot tracking.
//
// SetDraining() and Release() may also be given the id of a launch that is not listed, or that
// failed. For an id that you do not know, return OK or kNotFound.
class InstancePoolAccessor {
 public:
  virtual ~InstancePoolAccessor() = default;

  // Fills `snapshot`, which arrives cleared. List every instance. Read an instance's state before
  // its busy slots, so that "draining and not busy" is proof that it is done.
  virtual absl::Status Observe(Snapshot& snapshot) = 0;

  // Starts one instance, which echoes `launch_id` as its id or its launch_id from the first time
  // that it is listed. The id is 15 characters of a-z, 0-9 and '-'.
  virtual absl::Status Launch(std::string_view launch_id) = 0;

  // Bars an instance from new jobs, or lifts the bar; DrainGate does this without a race. List it
  // as kDraining once the bar is in force. A launch that is not listed must be barred by the time
  // this returns OK, and stay so when it joins.
  virtual absl::Status SetDraining(std::string_view id, bool draining) = 0;

  // Ends an instance, or cancels its launch.
  virtual absl::Status Release(std::string_view id) = 0;
};

}  // namespace bellows
