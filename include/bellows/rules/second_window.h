// The mean of the last few seconds, from one bucket for each. A young window divides by its age,
// and a second that was skipped between two samples counts as zero.
// Not API. Threads: one at a time.

#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bellows/model/time.h"

namespace bellows::internal {

constexpr std::int64_t SecondOf(Time time) {
  return std::chrono::floor<std::chrono::seconds>(time.time_since_epoch()).count();
}

class SecondWindow {
 public:
  static constexpr std::int64_t kMaxSeconds = 3600;

  // Adds `value` to its second. A change of `length` empties the window.
  void Record(Duration length, std::int64_t second, double value) {
    const std::int64_t seconds =
        std::clamp<std::int64_t>(length / std::chrono::seconds(1), 1, kMaxSeconds);
    if (seconds != size() || second - last_ >= seconds) {
      buckets_.assign(static_cast<std::size_t>(seconds), 0);
      first_ = last_ = second;
    }
    if (second <= last_ - seconds) return;
    while (last_ < second) buckets_[Index(++last_)] = 0;
    first_ = std::min(first_, second);
    buckets_[Index(second)] += value;
  }

  // To six decimals. Unset if the last sample is older than the window is long.
  std::optional<double> Mean(std::int64_t second) const {
    if (buckets_.empty() || second - last_ > size()) return std::nullopt;
    const std::int64_t from = std::max(first_, std::max(second, last_) - size() + 1);
    if (from > last_) return 0;
    // Summed afresh, since a running sum would never recover from one huge sample.
    const auto seconds = static_cast<std::size_t>(last_ - from + 1);
    const std::span<const double> ring(buckets_);
    const std::size_t start = Index(from);
    const std::size_t before_wrap = std::min(seconds, ring.size() - start);
    const double sum =
        Sum(ring.subspan(start, before_wrap)) + Sum(ring.first(seconds - before_wrap));
    return std::round(sum / static_cast<double>(seconds) * 1e6) / 1e6;
  }

  void Clear() { buckets_.clear(); }

  template <typename Archive>
  void Persist(Archive& archive) {
    archive(buckets_, first_, last_);
    const bool sound =
        SecondOf(Time::min()) <= first_ && first_ <= last_ && last_ <= SecondOf(Time::max()) &&
        size() <= kMaxSeconds &&
        std::all_of(buckets_.begin(), buckets_.end(), [](double x) { return x >= 0; });
    if (!archive.Require(sound, "a window is inconsistent") && archive.restoring()) *this = {};
  }

 private:
  std::int64_t size() const { return static_cast<std::int64_t>(buckets_.size()); }
  std::size_t Index(std::int64_t second) const {
    const std::int64_t rest = second % size();
    return static_cast<std::size_t>(rest < 0 ? rest + size() : rest);
  }

  // Four at a time, so that the additions need not wait for one another.
  static double Sum(std::span<const double> values) {
    double sum = 0;
    for (; values.size() >= 4; values = values.subspan(4)) {
      sum += (values[0] + values[1]) + (values[2] + values[3]);
    }
    for (const double value : values) sum += value;
    return sum;
  }

  std::vector<double> buckets_;
  // The oldest and newest seconds of the current run of samples.
  std::int64_t first_ = 0;
  std::int64_t last_ = 0;
};

}  // namespace bellows::internal
