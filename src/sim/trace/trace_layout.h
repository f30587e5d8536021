// Finds a trace's header among the first lines, and tells which column holds what.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "bellows/sim/trace.h"
#include "sim/trace/csv.h"

namespace bellows::internal {

struct TraceColumn {
  std::size_t index = 0;
  // For messages: already quoted.
  std::string name{};
  // From the options, or else from the name.
  std::optional<Duration> unit{};
};

struct TraceLayout {
  char separator = ',';
  // The first row of data, as an index into the reader's head.
  std::size_t first_row = 0;
  // How many cells a row may have. Unset without a header.
  std::optional<std::size_t> width{};
  // For messages.
  std::string column_names{};
  TraceColumn time{};
  // Set if the time column has only the time of day.
  std::optional<TraceColumn> date{};
  // At most one of these is set.
  std::optional<TraceColumn> duration{};
  std::optional<TraceColumn> count{};
};

absl::StatusOr<TraceLayout> FindTraceLayout(CsvReader& table, const sim::TraceOptions& options);

}  // namespace bellows::internal
