// Turns the samples of a streaming job into rates, in records per second for a whole vertex:
//
//   true rate     = input / busy share            what it could take if it were never idle
//   target rate   = input + growth of the lag     at a source; downstream, times each edge's ratio
//   catch-up rate = lag / the time to clear it    likewise
//
// The answers are those of Flink's autoscaler, so NaN stands for a rate that is not known.
// DataflowScaler applies them; only the options are API.
// Threads: plain values and pure functions.

#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string_view>

#include "bellows/model/time.h"

namespace bellows {

inline constexpr double kUnknownRate = std::numeric_limits<double>::quiet_NaN();

struct RateOptions {
  // A job is in backlog while a source lags by more than this much of its input.
  Duration backlog_threshold = std::chrono::minutes(5);
  // A source that lags by this much of its input is running flat out, so its rate can be observed.
  Duration observed_lag_threshold = std::chrono::seconds(30);
  // The observed rate needs this many samples, and replaces a true rate that is this share above
  // it.
  int observed_samples = 2;
  double observed_margin = 0.15;
};

namespace internal {

inline constexpr double kEndlessRate = std::numeric_limits<double>::infinity();

// IEEE division, spelt out because C++ leaves a zero divisor undefined.
inline double Quotient(double dividend, double divisor) {
  return divisor != 0 ? dividend / divisor : dividend * std::copysign(kEndlessRate, divisor);
}

enum class DecimalRounding : std::uint8_t { kHalfUp, kUp };

// Rounds the shortest decimal form of `value`, so 1.0005 goes up though its double is below that.
// Takes 0.0001 <= value < 9e12 and at most 3 places.
inline double RoundDecimal(double value, int places, DecimalRounding rounding) {
  std::array<char, 48> buffer{};
  const char* const end =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::fixed)
          .ptr;
  const std::string_view text(buffer.data(), static_cast<std::size_t>(end - buffer.data()));
  const std::size_t point = std::min(text.find('.'), text.size());
  double scaled = std::floor(value);
  double scale = 1;
  std::size_t at = point + 1;
  for (int place = 0; place < places; ++place, ++at) {
    scaled = scaled * 10 + (at < text.size() ? text[at] - '0' : 0);
    scale *= 10;
  }
  const bool up = at < text.size() && (rounding == DecimalRounding::kUp || text[at] >= '5');
  return (up ? scaled + 1 : scaled) / scale;
}

// To three decimals, unless that would give zero.
inline double RoundRate(double rate) {
  const double size = std::abs(rate);
  if (!(size >= 0.0005 && size < 9e12)) return rate;
  return std::copysign(RoundDecimal(size, 3, DecimalRounding::kHalfUp), rate);
}

// One quantity over a window. Add its samples oldest first; NaN is a sample that is missing.
class SampleSeries {
 public:
  void Add(Time time, double value) {
    if (std::isnan(value)) return;
    if (std::isnan(first_)) {
      first_ = value;
      start_ = time;
    }
    last_ = value;
    span_ = Elapsed(start_, time);
    if (std::isinf(value)) return;
    sum_ += value;
    ++finite_;
  }

  // Per second, from the first sample to the last. Unknown without two.
  double slope() const {
    return span_ > Duration::zero() ? (last_ - first_) / Seconds(span_).count() : kUnknownRate;
  }

  // Of the finite samples, given at least `fewest`. Infinite if all samples are.
  double mean(int fewest = 1) const {
    if (finite_ == 0) return std::abs(last_);  // Unknown or infinite.
    return finite_ >= fewest ? sum_ / static_cast<double>(finite_) : kUnknownRate;
  }

  double last() const { return last_; }

 private:
  double first_ = kUnknownRate;
  double last_ = kUnknownRate;
  Time start_{};
  Duration span_{};
  double sum_ = 0;
  std::int64_t finite_ = 0;
};

// Infinite without input.
inline double TrueRate(double input_rate, double busy_share) {
  return input_rate == 0 ? kEndlessRate : Quotient(input_rate, busy_share);
}

// One sample of what a source really takes when nothing holds it back. Unknown unless it lags.
inline double ObservedRate(const RateOptions& options, double input_rate, double lag,
                           double backpressured_share) {
  if (input_rate == 0) return kEndlessRate;
  const bool flat_out = lag >= input_rate * Seconds(options.observed_lag_threshold).count();
  return flat_out && backpressured_share < 1 ? input_rate / (1 - backpressured_share)
                                             : kUnknownRate;
}

// A source's busy share can flatter it, so what was observed overrules a much higher true rate.
inline double SourceTrueRate(const RateOptions& options, double true_rate,
                             const SampleSeries& observed) {
  const double mean = observed.mean(options.observed_samples);
  const bool overruled =
      !std::isfinite(true_rate) || true_rate > mean * (1 + options.observed_margin);
  return overruled && !std::isnan(mean) ? mean : true_rate;
}

// A source that reports no lag is taken to keep up.
inline double SourceTargetRate(double input_rate, const SampleSeries& lag) {
  const double rate = input_rate + (std::isnan(lag.last()) ? 0 : lag.slope());
  return rate < 0 ? 0 : rate;
}

inline double CatchUpRate(const SampleSeries& lag, Duration catch_up_time) {
  return catch_up_time > Duration::zero() && lag.last() > 0
             ? lag.last() / Seconds(catch_up_time).count()
             : 0;
}

inline bool InBacklog(const RateOptions& options, double input_rate, const SampleSeries& lag) {
  return Quotient(lag.last(), input_rate) > Seconds(options.backlog_threshold).count();
}

// The records that an edge carries for each record that enters the vertex before it.
inline double EdgeRatio(double edge_rate, double upstream_input_rate) {
  if (std::isnan(edge_rate) || std::isnan(upstream_input_rate)) return kUnknownRate;
  return edge_rate > 0 && upstream_input_rate > 0 ? edge_rate / upstream_input_rate : 0;
}

}  // namespace internal
}  // namespace bellows
