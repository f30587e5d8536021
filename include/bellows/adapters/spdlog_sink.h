// Logs what a controller does, one line each. Link bellows::spdlog.
//
//   error  a failed round, when it first fails and whenever the error changes
//   warn   going blind; failed launches and releases, lost instances, cut drains, pool conditions
//   info   each change of size, and each hold whose reason or guard is new
//   debug  every other round, and the ordinary steps of an instance's life
//
// Control characters in names and errors are escaped. Threads: any; pools may share one.

#pragma once

#include <memory>

#include "bellows/control/metrics_sink.h"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}  // namespace spdlog

namespace bellows {

// Null stands for spdlog's default logger, as it is at this call.
std::shared_ptr<MetricsSink> MakeSpdlogSink(std::shared_ptr<spdlog::logger> logger = nullptr);

}  // namespace bellows
