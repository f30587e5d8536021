// Serves the pool's metrics for Prometheus to scrape.

#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "bellows/control/metrics_sink.h"

namespace job_server {

// At http://127.0.0.1:<port>/metrics, for as long as the sink lives.
absl::StatusOr<std::shared_ptr<bellows::MetricsSink>> ServeMetrics(int port);

}  // namespace job_server
