// What the scaler remembers of one vertex.

#pragma once

#include <optional>
#include <vector>

#include "bellows/dataflow/scaler.h"
#include "dataflow/sample_window.h"

namespace bellows::internal {

struct VertexMemory {
  // Adopts the parallelism that the graph shows.
  void NoteParallelism(int shown, Time now) {
    if (shown == parallelism) return;
    if (proposed && proposed->from == parallelism && proposed->to == shown) {
      history.push_back(*proposed);
      history_times.push_back(now);
    } else {
      // Someone else's change: what was learnt from ours no longer explains the rates.
      history.clear();
      history_times.clear();
    }
    proposed.reset();
    parallelism = shown;
  }

  void ForgetOldChanges(const DataflowOptions& options, Time now) {
    while (std::ssize(history) > options.history_changes ||
           (!history.empty() && Elapsed(history_times.front(), now) > options.history_age)) {
      history.erase(history.begin());
      history_times.erase(history_times.begin());
    }
  }

  int parallelism = 0;
  SampleWindow samples{};
  ShrinkDelay delay{};
  // In this round it would be worth a restart, but for the delay.
  bool delayed = false;
  std::optional<VertexChange> proposed{};
  std::vector<VertexChange> history{};
  std::vector<Time> history_times{};
};

}  // namespace bellows::internal
