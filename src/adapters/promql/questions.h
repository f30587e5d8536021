// A reader's queries as one checked list.

#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "adapters/promql/query_text.h"
#include "bellows/adapters/promql.h"

namespace bellows::internal::prom {

// A field of LoadTotals, which is either a count or a time.
struct TotalField {
  std::string_view name;
  std::string promql::TotalQueries::*query;
  std::int64_t LoadTotals::*count = nullptr;
  Seconds LoadTotals::*time = nullptr;
};

inline constexpr std::array<TotalField, 7> kTotalFields = {{
    {"arrivals", &promql::TotalQueries::arrivals, &LoadTotals::arrivals},
    {"starts", &promql::TotalQueries::starts, &LoadTotals::starts},
    {"late_starts", &promql::TotalQueries::late_starts, &LoadTotals::late_starts},
    {"completions", &promql::TotalQueries::completions, &LoadTotals::completions},
    {"abandoned", &promql::TotalQueries::abandoned, &LoadTotals::abandoned},
    {"busy_time", &promql::TotalQueries::busy_time, nullptr, &LoadTotals::busy_time},
    {"queued_time", &promql::TotalQueries::queued_time, nullptr, &LoadTotals::queued_time},
}};

struct Question {
  enum class Role : std::uint8_t { kQueued, kBusySlots, kOldestWait, kTotal, kSignal };

  Role role = Role::kQueued;
  // As in promql::Answer.
  std::string name{};
  promql::Scope scope = promql::Scope::kPool;
  // Each is set only for its role.
  const TotalField* total = nullptr;
  std::string signal{};
  QueryText query{};
};

// Those that are not empty, in the order of the roles.
absl::StatusOr<std::vector<Question>> QuestionsOf(const promql::Queries& queries);

}  // namespace bellows::internal::prom
