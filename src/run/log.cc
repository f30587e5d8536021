#include "run/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <string>

#include "base/text.h"
#include "bellows/adapters/spdlog_sink.h"
#include "bellows/model/explain.h"

namespace bellows::run {
namespace {

const std::shared_ptr<spdlog::logger>& Logger() {
  static const std::shared_ptr<spdlog::logger> logger = [] {
    auto made =
        std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return logger;
}

}  // namespace

void Log(Level level, std::string_view lines) {
  const auto severity = level == Level::kInfo      ? spdlog::level::info
                        : level == Level::kWarning ? spdlog::level::warn
                                                   : spdlog::level::err;
  for (const std::string_view line : internal::SplitList(lines, "\n")) {
    const std::string text = internal::Printable(line);
    // As a finished message, so that braces in it mean nothing.
    Logger()->log(spdlog::source_loc(), severity, spdlog::string_view_t(text.data(), text.size()));
  }
}

std::shared_ptr<MetricsSink> MakeLogSink() { return MakeSpdlogSink(Logger()); }

}  // namespace bellows::run
