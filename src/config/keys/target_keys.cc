#include <fmt/core.h>

#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "bellows/config/values.h"
#include "config/keys/built_in.h"

namespace bellows::internal {
namespace {

// "4 per 15s" or "100% per 1min".
std::optional<RatePolicy> RatePolicyFromText(std::string_view text) {
  const std::optional<std::int64_t> value = ParseWhole(TakeDigits(text));
  text = TrimSpace(text);
  const bool percent = text.starts_with('%');
  text = TrimSpace(text.substr(percent ? 1 : 0));
  if (!value || *value > kMaxCount || !text.starts_with('/')) return std::nullopt;
  const absl::StatusOr<Duration> period = ParseDuration(text.substr(1));
  if (!period.ok()) return std::nullopt;
  const RatePolicy policy{
      .unit = percent ? RatePolicy::Unit::kPercent : RatePolicy::Unit::kInstances,
      .value = static_cast<int>(*value),
      .period = *period};
  return CheckOptions("", policy).problems().empty() ? std::optional(policy) : std::nullopt;
}

absl::StatusOr<std::string> ParsePolicies(std::string_view text,
                                          std::vector<RatePolicy>& policies) {
  const std::string list = absl::StrReplaceAll(LowerAscii(text), {{" per ", "/"}});
  policies.clear();
  if (list == "none") return "none";
  std::string spelling;
  for (const std::string_view item : SplitList(list)) {
    const std::optional<RatePolicy> policy = RatePolicyFromText(item);
    if (!policy) return absl::InvalidArgumentError("");
    policies.push_back(*policy);
    spelling += fmt::format("{}{}{} per {}", spelling.empty() ? "" : ", ", policy->value,
                            policy->unit == RatePolicy::Unit::kPercent ? "%" : "",
                            DurationText(policy->period));
  }
  if (policies.empty()) return absl::InvalidArgumentError("");
  return spelling;
}

DirectionBehavior DeclareDirection(Keys& keys, const UsualDirection& usual) {
  auto direction = ReadOptions<DirectionBehavior>(keys, usual);
  keys.DeclareParsed(
      fmt::format("{}.policies", usual.name), "none",
      fmt::format("How fast the pool may {}; none is {}.", usual.name, usual.policies),
      "rates with periods of 1s to 30min, such as 4 per 15s, 50% per 1min; or none",
      [&](std::string_view text) { return ParsePolicies(text, direction.policies); });
  return direction;
}

bool IsUsualDirection(const DirectionBehavior& direction) {
  return !direction.window && direction.policies.empty() &&
         direction.select == PolicyChoice::kMostChange;
}

std::optional<ScalingBehavior> DeclareBehavior(Keys& keys) {
  bool has_behavior = true;
  keys.Declare("behavior", has_behavior,
               "False is an autoscaler without a behavior block, so without grow and shrink keys.");
  const ScalingBehavior behavior{.grow = DeclareDirection(keys, kUsualGrowth),
                                 .shrink = DeclareDirection(keys, kUsualShrinking)};
  if (has_behavior) return behavior;
  KeyList list(keys);
  list.Require(IsUsualDirection(behavior.grow) && IsUsualDirection(behavior.shrink), "behavior",
               "false", "true for the grow and shrink keys to apply");
  list.Report();
  return std::nullopt;
}

}  // namespace

StrategyPtr DeclareTarget(Keys& keys) {
  const auto first_metric = ReadOptions<TargetMetric>(keys);
  auto options = ReadOptions<TargetOptions>(keys);
  options.metrics = {first_metric};
  options.behavior = DeclareBehavior(keys);
  keys.DeclareGroups("also", [&](std::string_view /*name*/, Keys& metric) {
    options.metrics.push_back(ReadOptions<TargetMetric>(metric));
  });
  return Target(std::move(options));
}

}  // namespace bellows::internal
