// Judges the series that a query gave: which can be used, and what is wrong.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "adapters/promql/client.h"
#include "adapters/promql/questions.h"

namespace bellows::internal::prom {

struct Finding {
  struct Sample {
    // The id, which is empty for the pool.
    std::string instance() const { return listed != nullptr ? listed->id : ""; }
    // An instance that takes no work need not have a sample.
    bool is_expected() const { return listed == nullptr || TakesWork(listed->state); }

    double value = 0;
    Instance* listed = nullptr;
    Duration age{};
  };

  // The samples may be used although they are incomplete.
  bool usable() const { return status.ok() || !samples.empty() || none_is_ready; }

  absl::Status status{};
  std::vector<Sample> samples{};
  // There is no sample, as no instance is ready to give one. The pool must be able to grow even so.
  bool none_is_ready = false;
};

bool AnyInstanceIsReady(const Snapshot& snapshot);

// Samples point into `snapshot`, which is not changed.
Finding Judge(const Question& question, std::span<const Series> answer,
              const std::string& instance_label, Snapshot& snapshot);

}  // namespace bellows::internal::prom
