#include "sim/tune/knob.h"

#include <fmt/core.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <optional>

#include "base/option_check.h"
#include "base/text.h"
#include "bellows/config/values.h"
#include "bellows/model/count.h"

namespace bellows::internal {
namespace {

bool IsNumericKey(const KeyInfo& info) {
  return info.type == KeyType::kInteger || info.type == KeyType::kNumber ||
         info.type == KeyType::kDuration;
}

// Durations are in seconds.
std::optional<double> NumericValue(const KeyInfo& info) {
  if (info.type == KeyType::kDuration) {
    const absl::StatusOr<Duration> duration = ParseDuration(info.value);
    return duration.ok() ? std::optional(Seconds(*duration).count()) : std::nullopt;
  }
  const absl::StatusOr<double> number = ParseQuantity(info.value);
  return number.ok() ? std::optional(*number) : std::nullopt;
}

std::vector<double> RoundDurations() {
  std::vector<double> seconds = {0};
  for (const double unit : {1, 60}) {
    for (const double count : {1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50}) {
      seconds.push_back(count * unit);
    }
  }
  for (const double hours : {1.0, 1.5, 2.0, 3.0, 4.0, 6.0}) seconds.push_back(hours * 3600);
  seconds.insert(seconds.end(), {75, 90, 150});
  std::ranges::sort(seconds);
  return seconds;
}

// Zero, and two significant digits in [middle / 20, middle * 10].
std::vector<double> RoundNumbers(double middle) {
  std::vector<double> numbers = {0};
  for (int power = -8; power <= 12; ++power) {
    for (int digits = 10; digits < 100; ++digits) {
      const double number = digits * std::pow(10.0, power);
      if (number >= middle / 20 && number <= middle * 10) numbers.push_back(number);
    }
  }
  return numbers;
}

std::vector<double> RoundCounts(int least, int most) {
  std::vector<double> counts;
  for (int count = least; count < most; count += 1 + count / 2000) counts.push_back(count);
  counts.push_back(most);
  return counts;
}

// Those of the adaptive strategy state the problem, and are no part of the answer.
bool IsVariedByDefault(const KeyInfo& info, bool has_fixed_size) {
  if (info.origin == KeyOrigin::kUser || info.section == "adaptive") return false;
  if (info.section.empty()) return info.key == "min_instances" && !has_fixed_size;
  // Without a value, nothing hints at the scale of a number.
  if (info.type == KeyType::kNumber && info.value.empty()) return false;
  return info.origin == KeyOrigin::kDefault || info.required;
}

}  // namespace

Knob::Knob(const KeyInfo& info, const PoolOptions& pool) : key_(info.key), type_(info.type) {
  const std::optional<double> value = NumericValue(info);
  if (type_ == KeyType::kDuration) {
    values_ = RoundDurations();
  } else if (type_ == KeyType::kNumber) {
    values_ = RoundNumbers(value.value_or(0) > 0 ? *value : 1);
  } else {
    const bool floor = key_ == "min_instances" && info.origin != KeyOrigin::kUser;
    const int reach = std::min(FloorToCount(value.value_or(0)), kMaxPoolInstances);
    values_ = RoundCounts(floor ? pool.min_instances : 0, std::max(pool.max_instances, reach));
  }
  const KeyRange& range = info.range;
  std::erase_if(values_, [&](double each) { return !InRange(each, range); });
  if (values_.empty()) values_.push_back(value.value_or(range.least.value));
  const auto positive = std::ranges::upper_bound(values_, 0.0);
  if (positive != values_.end()) offset_ = *positive;
  offset_ -= std::min(values_.front(), 0.0);
  start_ = Nearest(value ? std::log(std::max(*value, values_.front()) + offset_)
                         : (Position(0) + Position(steps() - 1)) / 2);
}

double Knob::Position(int step) const {
  return std::log(values_[static_cast<std::size_t>(step)] + offset_);
}

int Knob::Nearest(double position) const {
  const auto above = std::ranges::lower_bound(values_, std::exp(position) - offset_);
  const int step = std::min(static_cast<int>(above - values_.begin()), steps() - 1);
  return step > 0 && position - Position(step - 1) < Position(step) - position ? step - 1 : step;
}

int Knob::Move(int step, double distance) const {
  const int moved = Nearest(Position(step) + distance);
  return moved != step ? moved : std::clamp(step + (distance < 0 ? -1 : 1), 0, steps() - 1);
}

std::string Knob::Text(int step) const {
  const double value = values_[static_cast<std::size_t>(step)];
  if (type_ != KeyType::kDuration) return fmt::format("{:.12g}", value);
  return DurationText(std::chrono::round<Duration>(Seconds(value)));
}

absl::StatusOr<std::vector<Knob>> ChooseKnobs(const Config& config,
                                              const std::vector<std::string>& keys) {
  std::vector<KeyInfo> numeric = config.keys;
  std::erase_if(numeric, [](const KeyInfo& info) { return !IsNumericKey(info); });
  const bool has_fixed_size =
      std::ranges::any_of(numeric, [](const KeyInfo& info) { return info.section == "fixed"; });
  std::vector<Knob> knobs;
  for (const KeyInfo& info : numeric) {
    if (keys.empty() && IsVariedByDefault(info, has_fixed_size))
      knobs.emplace_back(info, config.pool);
  }
  for (const std::string& key : keys) {
    const auto found = std::ranges::find_if(numeric, [name = NormalKey(key)](const KeyInfo& info) {
      return info.key == name || info.key == info.section + "." + name;
    });
    if (found == numeric.end()) {
      std::vector<std::string> names(numeric.size());
      std::ranges::transform(numeric, names.begin(), &KeyInfo::key);
      return absl::InvalidArgumentError(
          fmt::format("tune: a key to vary is {}, but must be one of {}", QuotedText(key),
                      fmt::join(names, ", ")));
    }
    if (std::ranges::count(knobs, found->key, &Knob::key) == 0)
      knobs.emplace_back(*found, config.pool);
  }
  return knobs;
}

}  // namespace bellows::internal
