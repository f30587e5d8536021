// The labels and annotations with which an operator pauses a workload.

#pragma once

#include "adapters/kubernetes/api_client.h"
#include "bellows/model/snapshot.h"

namespace bellows::internal {

// Every direction that either suspends.
Paused EitherPause(Paused a, Paused b);

Paused PauseOfWorkload(const ApiObject& workload);

}  // namespace bellows::internal
