// Results as Markdown tables.

#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "bench/quality/conditions.h"
#include "bench/quality/judge.h"

namespace bellows::quality {

// A row for each workload.
std::string ResultTable(std::span<const Result> results, std::size_t condition);

// A row for each condition; then, if some workloads are set aside, the same for those alone.
std::string SummaryTable(std::span<const Result> results, std::span<const Condition> conditions);

}  // namespace bellows::quality
