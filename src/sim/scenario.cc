#include "bellows/sim/scenario.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>
#include <set>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "sim/cell_number.h"
#include "sim/csv.h"

namespace bellows::sim {
namespace {

using internal::CsvCells;
using internal::CsvReader;

constexpr auto kScenarioColumns = std::to_array<std::string_view>(
    {"name", "file", "arrival_scale", "service", "slots", "boot_s", "interval_s", "wait_s",
     "late_percent", "min", "max", "warmup_s", "rng_state"});

struct ScenarioHeader {
  std::vector<std::string> columns{};
  std::vector<std::string_view> missing{};
  std::size_t head_index = 0;
  char separator = ',';
};

// The line of the head that lacks the fewest columns.
ScenarioHeader FindScenarioHeader(const CsvReader& table) {
  ScenarioHeader best{.missing = {kScenarioColumns.begin(), kScenarioColumns.end()}};
  for (std::size_t line = 0; line < table.head().size(); ++line) {
    for (const char separator : internal::kCsvSeparators) {
      ScenarioHeader header{.head_index = line, .separator = separator};
      for (const std::string& cell : internal::SplitCsvLine(table.head()[line].text, separator)) {
        header.columns.push_back(absl::StrJoin(internal::ColumnWords(cell), "_"));
      }
      for (const std::string_view name : kScenarioColumns) {
        if (std::ranges::count(header.columns, name) != 1) header.missing.push_back(name);
      }
      if (header.missing.size() < best.missing.size()) best = std::move(header);
    }
  }
  return best;
}

// Reads one row, and keeps the first thing that is wrong with it.
class ScenarioRow {
 public:
  ScenarioRow(const CsvReader& table, const ScenarioHeader& header, const CsvCells& cells)
      : table_(table), header_(header), cells_(cells) {}

  absl::StatusOr<Scenario> Read() {
    if (cells_.size() > header_.columns.size()) {
      return table_.Error(table_.line(), fmt::format("the row has {} cells, but the header has {}",
                                                     cells_.size(), header_.columns.size()));
    }
    Scenario scenario{.name = Text("name"), .file = Text("file")};
    TraceOptions& trace = scenario.trace;
    trace.keep_time_origin = true;
    const std::optional<Ratio> scale = internal::ParseRatio(Cell("arrival_scale"));
    if (!scale) Refuse("arrival_scale", "a ratio such as 1/1, 1/16 or 3");
    trace.arrival_scale = scale.value_or(Ratio());
    if (!ReadService(trace)) Refuse("service", "trace:FACTOR or productN:SECONDS");
    if (!absl::SimpleAtoi(std::string(Cell("rng_state")), &trace.seed)) {
      trace.seed = static_cast<std::uint64_t>(Whole("rng_state", 0));
    }

    Options& options = scenario.options;
    options.pool.slots_per_instance = Whole("slots", 1);
    options.pool.min_instances = Whole("min", 0);
    options.pool.max_instances = Whole("max", std::max(options.pool.min_instances, 1));
    options.pool.interval = Span("interval_s", Millis(1));
    options.boot_time = Span("boot_s");
    options.warm_up = Span("warmup_s");
    options.objective = {.wait = Span("wait_s"), .late_share = Share("late_percent")};
    if (!status_.ok()) return status_;
    return scenario;
  }

 private:
  std::string_view Cell(std::string_view column) const {
    const auto index = static_cast<std::size_t>(std::ranges::find(header_.columns, column) -
                                                header_.columns.begin());
    return index < cells_.size() ? cells_[index] : std::string_view();
  }

  void Refuse(std::string_view column, std::string_view allowed) {
    const std::string_view text = Cell(column);
    status_.Update(table_.Error(
        table_.line(), fmt::format("{} is {}, but must be {}", column,
                                   text.empty() ? "empty" : internal::QuotedCell(text), allowed)));
  }

  // "86,400" is no number here, unless semicolons show that commas begin fractions.
  std::optional<internal::CellNumber> Number(std::string_view text) const {
    const std::optional<internal::CellNumber> number = internal::ParseCellNumber(text);
    if (!number || number->digits < 0) return std::nullopt;
    const DecimalMark usual = header_.separator == ';' ? DecimalMark::kComma : DecimalMark::kPoint;
    return number->mark_is_doubtful && number->mark != usual ? std::nullopt : number;
  }

  std::string Text(std::string_view column) {
    if (Cell(column).empty()) Refuse(column, "given");
    return std::string(Cell(column));
  }

  int Whole(std::string_view column, int least) {
    const auto number = Number(Cell(column));
    const std::int64_t value = number ? internal::WholeCell(*number).value_or(-1) : -1;
    if (value >= least && value <= kMaxPoolInstances) return static_cast<int>(value);
    Refuse(column, fmt::format("a whole number from {} to {}", least, kMaxPoolInstances));
    return least;
  }

  std::optional<Millis> ParseSpan(std::string_view text, Millis least) const {
    const auto number = Number(text);
    const auto span = number ? internal::CellMillis(*number, TimeUnit::kSeconds) : std::nullopt;
    return span && *span >= least && *span <= kMaxSpan ? span : std::nullopt;
  }

  Millis Span(std::string_view column, Millis least = {}) {
    const std::optional<Millis> span = ParseSpan(Cell(column), least);
    if (!span) {
      Refuse(column, fmt::format("seconds from {} to {}, with no separator for thousands",
                                 Seconds(least).count(), kMaxSpan / std::chrono::seconds(1)));
    }
    return span.value_or(least);
  }

  double Share(std::string_view column) {
    constexpr std::int64_t kWhole = 1'000'000'000;
    std::string_view text = Cell(column);
    if (text.ends_with('%')) text.remove_suffix(1);
    const auto number = Number(text);
    const auto parts = number && !number->unit ? internal::RoundCell(*number, 7) : std::nullopt;
    if (parts && *parts <= kWhole) return static_cast<double>(*parts) / kWhole;
    Refuse(column, "a number from 0 to 100");
    return 0;
  }

  bool ReadService(TraceOptions& trace) const {
    constexpr std::string_view kProduct = "product";
    const std::string law = absl::AsciiStrToLower(std::string(Cell("service")));
    const std::size_t colon = law.find(':');
    if (colon == std::string::npos) return false;
    const std::string argument(absl::StripAsciiWhitespace(law.substr(colon + 1)));
    if (law.starts_with("trace:")) {
      const std::optional<Ratio> factor = internal::ParseRatio(argument);
      trace.duration_scale = factor.value_or(Ratio());
      return factor.has_value();
    }
    const std::optional<Millis> mean = ParseSpan(argument, Millis(1));
    trace.service = {.mean = mean.value_or(Millis())};
    return mean && law.starts_with(kProduct) &&
           absl::SimpleAtoi(law.substr(kProduct.size(), colon - kProduct.size()),
                            &trace.service->factors);
  }

  const CsvReader& table_;
  const ScenarioHeader& header_;
  const CsvCells& cells_;
  absl::Status status_;
};

}  // namespace

absl::StatusOr<std::vector<Scenario>> ReadScenarios(std::istream& table, std::string_view source) {
  CsvReader reader(table, source);
  if (!reader.status().ok()) return reader.status();
  const ScenarioHeader header = FindScenarioHeader(reader);
  if (!header.missing.empty()) {
    return reader.Error(reader.head()[header.head_index].number,
                        fmt::format("a table of scenarios needs exactly one column for each of: {}",
                                    fmt::join(header.missing, ", ")));
  }
  reader.Start(header.head_index + 1, header.separator);
  std::vector<Scenario> scenarios;
  std::set<std::string> names;
  for (CsvCells cells; reader.Next(cells);) {
    absl::StatusOr<Scenario> scenario = ScenarioRow(reader, header, cells).Read();
    if (!scenario.ok()) return scenario.status();
    if (!names.insert(scenario->name).second) {
      return reader.Error(reader.line(), fmt::format("an earlier scenario is also called {}",
                                                     internal::QuotedCell(scenario->name)));
    }
    if (names.size() > kMaxScenarios) {
      return reader.Error(reader.line(),
                          fmt::format("the table passes the limit of {} scenarios", kMaxScenarios),
                          absl::StatusCode::kOutOfRange);
    }
    scenarios.push_back(*std::move(scenario));
  }
  if (!reader.status().ok()) return reader.status();
  if (scenarios.empty()) return reader.Error(0, "there is a header, but no rows below it");
  return scenarios;
}

absl::StatusOr<std::vector<Scenario>> LoadScenarios(const std::string& path) {
  absl::StatusOr<std::ifstream> file = internal::OpenTable(path);
  if (!file.ok()) return file.status();
  return ReadScenarios(*file, path);
}

}  // namespace bellows::sim
