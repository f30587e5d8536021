// The recent samples of a job, and the rates that follow from them.

#pragma once

#include <span>
#include <vector>

#include "bellows/dataflow/scaler.h"
#include "dataflow/graph.h"

namespace bellows::internal {

// One vertex's samples. Allocates nothing once it has held a whole window.
class SampleWindow {
 public:
  // Whether a running total is below the last one seen.
  bool WentBack(const VertexSample& sample) const;

  // Also forgets what is older than the window.
  void Add(const DataflowOptions& options, const VertexSample& sample, Time now);
  void Clear();

  struct Summary {
    double input_rate = kUnknownRate;
    double output_rate = kUnknownRate;
    double true_rate = kUnknownRate;
    SampleSeries lag{};
  };
  Summary Summarize(const RateOptions& options, bool source, int parallelism) const;

 private:
  // NaN is a value that is missing.
  struct Row {
    Time time{};
    double records_in = kUnknownRate;
    double records_out = kUnknownRate;
    double busy_seconds = kUnknownRate;
    double busy_share = kUnknownRate;
    double input_rate = kUnknownRate;
    double lag = kUnknownRate;
    double observed_rate = kUnknownRate;
  };

  double ObserveRate(const RateOptions& options, const Row& row, double backpressured_share) const;

  std::vector<Row> rows_;
  // The last of each total that was not missing.
  Row totals_;
};

// Fills `rates` for each node from the summaries of all, and tells whether the job is in backlog.
bool CarryRates(const DataflowOptions& options, const JobGraph& graph,
                std::span<const SampleWindow::Summary> summaries, std::span<VertexRates> rates);

}  // namespace bellows::internal
