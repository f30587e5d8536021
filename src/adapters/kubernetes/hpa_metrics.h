// Turns an autoscaler's spec.metrics into the metrics of a `target` strategy.

#pragma once

#include "adapters/kubernetes/manifest_field.h"
#include "bellows/adapters/kubernetes/hpa.h"

namespace bellows::internal {

// Fills hpa.target.metrics. The bounds and the tolerance must already be in `hpa`.
void ReadHpaMetrics(const ManifestField& spec, kubernetes::HpaInput input, kubernetes::Hpa& hpa);

}  // namespace bellows::internal
