// Publishes each pool's sizes, decisions and errors in a prometheus-cpp registry, labelled with the
// pool's name. docs/operating.md lists the metrics. Link bellows::prometheus.
//
// A pool's series go when its controller stops. Sinks on one registry share the series of a name
// until the last has done with it. In the label, a byte that is a control character or
// not UTF-8 reads \xNN. Threads: any; pools with different names may share one.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "bellows/control/metrics_sink.h"

namespace prometheus {
class Registry;
}  // namespace prometheus

namespace bellows {

// Fails if the registry is null, or already uses one of the metrics' names for something else.
absl::StatusOr<std::shared_ptr<MetricsSink>> MakePrometheusSink(
    std::shared_ptr<prometheus::Registry> registry);

}  // namespace bellows
