// All that the program tells of itself: each pool's last round and problems, in the log, the
// metrics and the pages of its server. It outlasts the fleets, so a reload resets no counter.
// Threads: any.

#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "bellows/control/metrics_sink.h"
#include "run/problem.h"

namespace prometheus {
class Registry;
}  // namespace prometheus

namespace bellows::run {

class Board final : public MetricsSink {
 public:
  static absl::StatusOr<std::shared_ptr<Board>> Create();

  void OnRound(std::string_view pool, const RoundReport& report) override;
  void OnEvent(std::string_view pool, const Event& event) override;

  // While no round runs. The workloads by pool; none while this copy is not in charge.
  void SetPools(const std::map<std::string, std::string>& workloads);
  // Logs a problem when it comes, changes its kind, and goes.
  void NoteProblem(const std::string& pool, const Problem& problem);
  void SetFileError(absl::Status error);
  // The main loop is alive. `lease` is how its last try went, and unset if there is none.
  void Beat(std::optional<absl::Status> lease);

  absl::Status Health() const;
  absl::Status Readiness() const;
  std::string PoolsJson() const;
  std::string MetricsText() const;

 private:
  struct Entry {
    std::string workload{};
    std::optional<RoundReport> report{};
    std::map<std::string, Problem> problems{};
  };

  Board(std::shared_ptr<prometheus::Registry> registry, std::shared_ptr<MetricsSink> sinks);

  const std::shared_ptr<prometheus::Registry> registry_;
  const std::shared_ptr<MetricsSink> sinks_;

  mutable std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> pools_;
  absl::Status file_error_;
  std::optional<absl::Status> lease_;
  Time last_beat_;
};

}  // namespace bellows::run
