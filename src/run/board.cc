#include "run/board.h"

#include <fmt/core.h>
#include <prometheus/metric_family.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <chrono>
#include <utility>
#include <vector>

#include "base/status.h"
#include "bellows/adapters/prometheus_sink.h"
#include "bellows/model/explain.h"
#include "journal/writing/json_writer.h"
#include "run/log.h"

namespace bellows::run {
namespace {

std::string ProblemText(const Problem& problem) {
  return fmt::format(
      "{}: {}", problem.topic,
      problem.status.ok() ? "no longer a problem" : std::string(problem.status.message()));
}

prometheus::ClientMetric GaugeSample(double value,
                                     std::vector<prometheus::ClientMetric::Label> labels = {}) {
  prometheus::ClientMetric sample;
  sample.label = std::move(labels);
  sample.gauge.value = value;
  return sample;
}

}  // namespace

Board::Board(std::shared_ptr<prometheus::Registry> registry, std::shared_ptr<MetricsSink> sinks)
    : registry_(std::move(registry)),
      sinks_(std::move(sinks)),
      last_beat_(std::chrono::steady_clock::now()) {}

absl::StatusOr<std::shared_ptr<Board>> Board::Create() {
  const auto registry = std::make_shared<prometheus::Registry>();
  ASSIGN_OR_RETURN(const std::shared_ptr<MetricsSink> metrics, MakePrometheusSink(registry));
  return std::shared_ptr<Board>(new Board(registry, CombineSinks({metrics, MakeLogSink()})));
}

void Board::OnRound(std::string_view pool, const RoundReport& report) {
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = pools_.find(pool); found != pools_.end()) found->second.report = report;
  }
  sinks_->OnRound(pool, report);
}

void Board::OnEvent(std::string_view pool, const Event& event) { sinks_->OnEvent(pool, event); }

void Board::SetPools(const std::map<std::string, std::string>& workloads) {
  const std::lock_guard lock(mutex_);
  std::map<std::string, Entry, std::less<>> earlier = std::exchange(pools_, {});
  for (const auto& [name, workload] : workloads) {
    // Problems that still stand are noted again. Those of a query that has gone must not stay.
    pools_[name] = {.workload = workload, .report = earlier[name].report};
    earlier.erase(name);
  }
  for (const auto& [name, entry] : earlier) sinks_->OnRemoved(name);
}

void Board::NoteProblem(const std::string& pool, const Problem& problem) {
  Problem before;
  {
    const std::lock_guard lock(mutex_);
    const auto entry = pools_.find(pool);
    if (entry == pools_.end()) return;
    std::map<std::string, Problem>& problems = entry->second.problems;
    before = std::exchange(problems[problem.topic], problem);
    if (problem.status.ok()) problems.erase(problem.topic);
  }
  const bool is_over = problem.status.ok();
  if (problem.status.code() == before.status.code() &&
      (is_over || problem.may_pass == before.may_pass))
    return;
  Log(is_over || problem.may_pass ? Level::kInfo : Level::kWarning,
      internal::Printable(fmt::format("pool {}: {}", pool, ProblemText(problem))));
}

void Board::SetFileError(absl::Status error) {
  const std::lock_guard lock(mutex_);
  file_error_ = std::move(error);
}

void Board::Beat(std::optional<absl::Status> lease) {
  const std::lock_guard lock(mutex_);
  lease_ = std::move(lease);
  last_beat_ = std::chrono::steady_clock::now();
}

absl::Status Board::Health() const {
  const std::lock_guard lock(mutex_);
  if (std::chrono::steady_clock::now() < last_beat_ + std::chrono::minutes(5)) {
    return absl::OkStatus();
  }
  return absl::DeadlineExceededError("the program has been stuck for five minutes");
}

absl::Status Board::Readiness() const {
  const std::lock_guard lock(mutex_);
  if (lease_) return *lease_;
  absl::Status cause = absl::UnavailableError("no round has run yet");
  for (const auto& [name, entry] : pools_) {
    if (!entry.report) continue;
    if (entry.report->decision.cause.reason != Reason::kError) return absl::OkStatus();
    cause = entry.report->error;
  }
  return cause;
}

std::string Board::PoolsJson() const {
  const std::lock_guard lock(mutex_);
  internal::journal::JsonWriter json;
  json.BeginLine();
  json.Member("in_charge", !pools_.empty());
  if (!file_error_.ok()) json.Member("file_error", std::string(file_error_.message()));
  json.Key("pools");
  json.Open('[');
  for (const auto& [name, entry] : pools_) {
    json.Open('{');
    json.Member("pool", name);
    json.Member("workload", entry.workload);
    std::vector<std::string> problems;
    for (const auto& [topic, problem] : entry.problems) problems.push_back(ProblemText(problem));
    json.Member("problems", problems);
    if (const std::optional<RoundReport>& report = entry.report) {
      json.Member("time", report->now.wall);
      json.Member("why", Explain(report->decision));
      json.Member("decision", report->decision);
      json.Member("status", report->status);
      if (!report->error.ok()) json.Member("error", report->error);
    }
    json.Close('}');
  }
  json.Close(']');
  return std::string(json.EndLine());
}

std::string Board::MetricsText() const {
  std::vector<prometheus::MetricFamily> families = registry_->Collect();
  const auto add = [&](const char* name, const char* help,
                       std::vector<prometheus::ClientMetric> samples) {
    families.push_back({name, help, prometheus::MetricType::Gauge, std::move(samples)});
  };
  {
    const std::lock_guard lock(mutex_);
    add("bellows_run_in_charge", "1 while this copy runs the pools.",
        {GaugeSample(pools_.empty() ? 0 : 1)});
    add("bellows_run_file_refused",
        "1 while the file has an error, and an earlier one is in force.",
        {GaugeSample(file_error_.ok() ? 0 : 1)});
    std::vector<prometheus::ClientMetric> problems;
    for (const auto& [name, entry] : pools_) {
      problems.push_back(GaugeSample(static_cast<double>(entry.problems.size()),
                                     {{"pool", internal::Printable(name)}}));
    }
    add("bellows_run_problems", "The problems that /pools lists.", std::move(problems));
  }
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace bellows::run
