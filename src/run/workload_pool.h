// A pool of `bellows run`: the Kubernetes accessor with load from Prometheus. It stands aside for
// an HPA, and marks the least busy pods before it shrinks.

#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "adapters/kubernetes/workload_reader.h"
#include "bellows/control/pool_accessor.h"
#include "run/cluster.h"
#include "run/pods.h"
#include "run/problem.h"
#include "run/run_file.h"

namespace bellows::run {

using NoteProblem = std::function<void(const Problem& problem)>;

class WorkloadPool final : public PoolAccessor {
 public:
  // `predecessor` is the accessor that the pool had before a reload, if any.
  static absl::StatusOr<std::shared_ptr<WorkloadPool>> Create(const PoolSpec& spec,
                                                              const Cluster& cluster,
                                                              PrometheusServers& servers,
                                                              NoteProblem note,
                                                              const WorkloadPool* predecessor);

  absl::Status Observe(Snapshot& snapshot) override;
  absl::Status Resize(int instances, std::string_view version) override;

  // Any thread may call these three.
  const PoolSpec& spec() const { return spec_; }
  void set_interval(Duration interval) { interval_ = interval; }
  // True after every 20 rounds that saw the workload, and after a resize.
  bool TakeSaveIsDue();

  // Of the latest round.
  const std::vector<promql::Answer>& answers() const { return answers_; }

 private:
  WorkloadPool(PoolSpec spec, const Cluster& cluster, NoteProblem note,
               const WorkloadPool* predecessor);

  absl::Status Measure(const internal::WorkloadView& view, Snapshot& snapshot);
  absl::StatusOr<bool> YieldsToHpa(Duration max_age);
  absl::Status AddPods(const std::string& selector, Snapshot& snapshot);
  absl::Status MarkVictims(int replicas);

  const PoolSpec spec_;
  const NoteProblem note_;
  const std::shared_ptr<HpaWatch> hpas_;
  const std::shared_ptr<kubernetes::Election> election_;
  internal::ApiClient api_;
  std::shared_ptr<PoolAccessor> workload_;
  // Unset without queries.
  std::optional<promql::Reader> reader_;
  std::atomic<Duration> interval_{};
  std::atomic<int> unsaved_rounds_ = 0;
  // What the pool's strategy has watched lately is another workload.
  std::atomic<bool> is_repointed_ = false;

  int requested_ = 0;
  std::vector<Pod> pods_;
  std::vector<promql::Answer> answers_;
  absl::Status pods_refusal_;
  Time pods_refused_until_{};
};

}  // namespace bellows::run
