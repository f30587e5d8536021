// Reads the rows of a trace into numbers, and settles what no single cell can: the unit of time,
// the order of day and month, and the decimal mark.

#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/sim/job.h"
#include "bellows/sim/trace.h"
#include "sim/trace/csv.h"
#include "sim/trace/trace_layout.h"

namespace bellows::internal {

struct TraceRow {
  sim::Millis time{};
  // A count, or a duration in milliseconds.
  std::int64_t value = 0;
  std::int64_t line = 0;
};

struct TraceRows {
  // In order of time, within kMaxSpan, and never empty.
  std::vector<TraceRow> rows{};
  // Whether the times count from the Unix epoch.
  bool on_calendar = false;
};

absl::StatusOr<TraceRows> ReadTraceRows(CsvReader& table, const TraceLayout& layout,
                                        const sim::TraceOptions& options);

}  // namespace bellows::internal
