// A key that tuning may vary, with the round values that it may take.

#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "bellows/config/config.h"
#include "bellows/config/keys.h"

namespace bellows::internal {

// A step is an index into the values. Distances between them are logarithmic: 10s is as far from
// 20s as 10min is from 20min.
class Knob {
 public:
  Knob(const KeyInfo& info, const PoolOptions& pool);

  const std::string& key() const { return key_; }
  int steps() const { return static_cast<int>(values_.size()); }
  // The nearest to the key's value before tuning.
  int start() const { return start_; }

  double Position(int step) const;
  int Nearest(double position) const;
  // Goes at least one step, unless it is at that end.
  int Move(int step, double distance) const;
  std::string Text(int step) const;

 private:
  std::string key_;
  KeyType type_;
  std::vector<double> values_;
  // Keeps the position of zero finite.
  double offset_ = 1;
  int start_ = 0;
};

// See TuneOptions::keys.
absl::StatusOr<std::vector<Knob>> ChooseKnobs(const Config& config,
                                              const std::vector<std::string>& keys);

}  // namespace bellows::internal
