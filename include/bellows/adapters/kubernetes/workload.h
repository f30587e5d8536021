// A PoolAccessor over the scale subresource of a Deployment, a StatefulSet or a custom resource:
//
//   auto pool = kubernetes::OpenWorkload({}, {.name = "web"}, [&](Snapshot& snapshot) {
//     snapshot.load = Load{.busy_slots = jobs.running(), .queued = jobs.waiting()};
//     return absl::OkStatus();
//   });
//
// A write lands only if the workload's size, spec and pause are as observed. A workload that
// someone else has set to zero is left there; see docs/kubernetes.md for that, pauses and rollouts.
// Threads: the accessor belongs to one controller, which calls it one call at a time.

#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "bellows/adapters/kubernetes/connection.h"
#include "bellows/adapters/kubernetes/election.h"
#include "bellows/control/pool_accessor.h"
#include "bellows/model/snapshot.h"
#include "bellows/model/time.h"

namespace bellows::kubernetes {

struct WorkloadOptions {
  std::string name{};
  // The kind's plural in lower case, as in an RBAC rule. The kind may be cluster-scoped.
  std::string resource = "deployments";
  std::string api_version = "apps/v1";

  // A workload does not show who set it to zero. Without this, every zero is an operator's and is
  // left alone, and a resize to zero is refused, because nothing would undo it. With it, only a
  // drop to zero that this copy saw someone else make while it was in charge is left alone.
  bool scale_to_zero = false;

  // If set, the pool is on standby unless this copy leads. Several pools may share one.
  std::shared_ptr<Election> election{};
  // No shrinking for this long after winning the election, whatever PoolOptions::warm_up is.
  Duration leader_warm_up = std::chrono::minutes(5);
};

// Adds load and signals to a snapshot that already has the workload's counts. It may also pause
// the pool or mark it unsettled. Leave out what cannot be read; an error fails the whole round.
using Measure = std::function<absl::Status(Snapshot&)>;

// Checks the options and reads the credentials, without contacting the server.
absl::StatusOr<std::shared_ptr<PoolAccessor>> OpenWorkload(const Connection& connection,
                                                           WorkloadOptions options,
                                                           Measure measure = nullptr);

}  // namespace bellows::kubernetes
