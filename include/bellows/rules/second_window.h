// The mean of the last few seconds, from one bucket for each. A young window divides by its age,
// and a second that was skipped between two samples counts as zero.
// Not API. Threads: one at a time.

#pragma once

#include <algorithm>
#include <array>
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
    if (OpenAt(length, second)) return Append(1, value, value);
    if (second <= last_ - size()) return;
    first_ = std::min(first_, second);
    buckets_[static_cast<std::size_t>(last_ - second)] += value;
  }

  // Makes `second` the next one, unless the window has reached it already. Append() must follow.
  bool OpenAt(Duration length, std::int64_t second) {
    const std::int64_t seconds =
        std::clamp<std::int64_t>(length / std::chrono::seconds(1), 1, kMaxSeconds);
    if (seconds != size() || second - last_ >= seconds) {
      buckets_.assign(static_cast<std::size_t>(seconds), 0);
      first_ = second;
      last_ = second - 1;
    }
    if (second - 1 > last_) Append(second - 1 - last_, 0, 0);
    return second > last_;
  }

  // Adds one second or more: the oldest has `first`, and the others `value`.
  void Append(std::int64_t seconds, double first, double value) {
    const std::int64_t added = std::min(seconds, size());
    std::copy_backward(buckets_.begin(), buckets_.end() - added, buckets_.end());
    std::span<double> fresh(buckets_.data(), static_cast<std::size_t>(added));
    for (; fresh.size() >= 4; fresh = fresh.subspan(4)) std::fill_n(fresh.begin(), 4, value);
    std::fill(fresh.begin(), fresh.end(), value);
    if (seconds == added) buckets_[static_cast<std::size_t>(added - 1)] = first;
    last_ += seconds;
  }

  // Unset if the last sample is older than the window is long.
  std::optional<double> Mean(std::int64_t second) const {
    if (buckets_.empty() || second - last_ > size()) return std::nullopt;
    const std::int64_t seconds =
        std::min(age(), size() - std::max<std::int64_t>(second - last_, 0));
    return seconds > 0 ? RoundMean(SumOfNewest(seconds) / static_cast<double>(seconds)) : 0;
  }

  // To six decimals, as Knative does.
  static double RoundMean(double mean) { return std::round(mean * 1e6) / 1e6; }

  // Summed afresh, since a running sum would never recover from one huge sample. There are four
  // sums, so that the additions need not wait for one another.
  double SumOfNewest(std::int64_t seconds) const {
    std::span<const double> rest(buckets_.data(), static_cast<std::size_t>(seconds));
    std::array<double, 4> sums{};
    for (; rest.size() >= 4; rest = rest.subspan(4)) {
      sums = {sums[0] + rest[0], sums[1] + rest[1], sums[2] + rest[2], sums[3] + rest[3]};
    }
    for (const double value : rest) sums[0] += value;
    return (sums[0] + sums[2]) + (sums[1] + sums[3]);
  }

  double Sample(std::int64_t seconds_ago) const {
    return buckets_[static_cast<std::size_t>(seconds_ago)];
  }
  std::int64_t size() const { return std::ssize(buckets_); }
  // How many seconds it has samples for.
  std::int64_t age() const { return std::min(last_ - first_ + 1, size()); }

  void Clear() { buckets_.clear(); }

  template <typename Archive>
  void Persist(Archive& archive) {
    // Saved as a ring, with second s at s modulo the size.
    std::vector<double> ring = Mirrored(buckets_);
    archive(ring, first_, last_);
    buckets_ = Mirrored(ring);
    const bool sound =
        SecondOf(Time::min()) <= first_ && first_ <= last_ && last_ <= SecondOf(Time::max()) &&
        size() <= kMaxSeconds &&
        std::all_of(buckets_.begin(), buckets_.end(), [](double x) { return x >= 0; });
    if (!archive.Require(sound, "a window is inconsistent") && archive.restoring()) *this = {};
  }

 private:
  // Moves element i to (last_ - i) modulo the size, which undoes itself.
  std::vector<double> Mirrored(std::vector<double> values) const {
    if (values.empty()) return values;
    const std::int64_t count = std::ssize(values);
    const auto after_newest = values.begin() + (last_ % count + count) % count + 1;
    std::reverse(values.begin(), after_newest);
    std::reverse(after_newest, values.end());
    return values;
  }

  // Newest first. Those from before first_ are zero.
  std::vector<double> buckets_;
  // The oldest and newest seconds of the current run of samples.
  std::int64_t first_ = 0;
  std::int64_t last_ = 0;
};

}  // namespace bellows::internal
