// OpenWorkload() for the project's own use, where many accessors share one client's connections.

#pragma once

#include <functional>
#include <memory>

#include "adapters/kubernetes/api_client.h"
#include "adapters/kubernetes/workload_reader.h"
#include "bellows/adapters/kubernetes/workload.h"

namespace bellows::internal {

using MeasureWorkload = std::function<absl::Status(const WorkloadView&, Snapshot&)>;

absl::Status CheckWorkloadOptions(const kubernetes::WorkloadOptions& options);

// The options have been checked.
std::shared_ptr<PoolAccessor> MakeWorkloadAccessor(ApiClient client,
                                                   kubernetes::WorkloadOptions options,
                                                   MeasureWorkload measure);

}  // namespace bellows::internal
