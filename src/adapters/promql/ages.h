// Finds when the samples behind a round's answers were taken. An answer's own time is only that of
// the query.

#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "adapters/promql/client.h"
#include "adapters/promql/query_text.h"

namespace bellows::internal::prom {

// Both are in Unix seconds.
Duration AgeAt(double instant, double taken);

class SampleAges {
 public:
  explicit SampleAges(std::string instance_label) : instance_label_(std::move(instance_label)) {}

  // In these three, an empty `instance` stands for the pool.
  void Need(const QueryText& query, const std::string& instance);
  // After Fetch().
  Duration Of(const QueryText& query, const std::string& instance) const;
  // Whether it adds up only series that have ended, as when their target is down.
  bool Fades(const QueryText& query, const std::string& instance) const;

  // One request; and a second if a range holds only series that have ended.
  absl::Status Fetch(QueryRound& round);

 private:
  struct Probe {
    Selector selector{};
    bool by_instance = false;
    std::vector<std::string> instances{};
    // In Unix seconds, by the instance label's value.
    std::map<std::string, double> taken{};
    std::set<std::string> only_in_range{};
  };

  enum class Look : bool { kAtPresent, kOverRange };

  std::size_t IndexOf(const Selector& selector, const std::string& instance) const;
  bool HasJustEnded(const Probe& probe, const std::string& instance) const;
  absl::Status Ask(QueryRound& round, Look look);
  std::string ProbeText(const Probe& probe, Look look) const;

  std::string instance_label_;
  std::vector<Probe> probes_;
  double instant_ = 0;
};

}  // namespace bellows::internal::prom
