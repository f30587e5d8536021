// The program's log, on the standard error. Threads: any.

#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "bellows/control/metrics_sink.h"

namespace bellows::run {

enum class Level : std::uint8_t { kInfo, kWarning, kError };

// One entry for each line, with control characters escaped.
void Log(Level level, std::string_view lines);

std::shared_ptr<MetricsSink> MakeLogSink();

}  // namespace bellows::run
