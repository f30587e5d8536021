// The labels and annotations with which an operator pauses a workload.

#pragma once

#include "adapters/kubernetes/api_client.h"
#include "bellows/model/snapshot.h"

namespace bellows::internal {

Paused PauseOfWorkload(const ApiObject& workload);

}  // namespace bellows::internal
