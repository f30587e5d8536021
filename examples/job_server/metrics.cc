#include "metrics.h"

#ifdef BELLOWS_WITH_PROMETHEUS
#include <prometheus/exposer.h>
#include <prometheus/registry.h>

#include <exception>
#include <string>

#include "bellows/adapters/prometheus_sink.h"
#endif

namespace job_server {

#ifdef BELLOWS_WITH_PROMETHEUS
absl::StatusOr<std::shared_ptr<bellows::MetricsSink>> ServeMetrics(int port) {
  const auto registry = std::make_shared<prometheus::Registry>();
  const auto sink = bellows::MakePrometheusSink(registry);
  if (!sink.ok()) return sink.status();
  const std::string address = "127.0.0.1:" + std::to_string(port);
  try {
    const auto exposer = std::make_shared<prometheus::Exposer>(address);
    exposer->RegisterCollectable(registry);
    // The deleter owns both, so the exposer lives as long as the sink.
    return std::shared_ptr<bellows::MetricsSink>(sink->get(), [exposer, owned = *sink](void*) {});
  } catch (const std::exception&) {
    return absl::UnavailableError("cannot listen on " + address + "; is the port in use?");
  }
}
#else
absl::StatusOr<std::shared_ptr<bellows::MetricsSink>> ServeMetrics(int /*port*/) {
  return absl::UnimplementedError("--metrics-port needs a build with BELLOWS_WITH_PROMETHEUS=ON");
}
#endif

}  // namespace job_server
