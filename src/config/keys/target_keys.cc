#include <fmt/core.h>

#include <chrono>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_replace.h"
#include "base/option_check.h"
#include "base/text.h"
#include "bellows/config/values.h"
#include "bellows/strategy/target.h"
#include "config/keys/built_in.h"
#include "strategy/refusal.h"

namespace bellows::internal {
namespace {

TargetMetric DeclareMetric(Keys& keys) {
  TargetMetric metric;
  keys.Declare("signal", metric.signal, "What is measured. Empty is the pool's load.");
  keys.DeclareChoice("kind", metric.kind, "How the measurement is compared with the target.",
                     {{"utilization", MetricKind::kUtilization},
                      {"average_value", MetricKind::kAverageValue},
                      {"value", MetricKind::kValue},
                      {"total_per_instance", MetricKind::kTotalPerInstance}});
  keys.Declare("target", metric.target, "A share for utilization, else in the signal's unit.",
               kPositiveRange);
  keys.DeclareChoice("load", metric.load, "The part of the load that is read without a signal.",
                     {{"busy_and_queued", LoadPart::kBusyAndQueued},
                      {"busy", LoadPart::kBusy},
                      {"queued", LoadPart::kQueued}});
  keys.Declare("request", metric.request, "What 100% utilization is on one instance.",
               kPositiveRange);
  keys.Declare("request_signal", metric.request_signal, "A signal that gives the request instead.");
  keys.Declare("footprint", metric.footprint, "What an instance uses with no work.");
  keys.DeclareChoice("skewed_by_start_up", metric.skewed_by_start_up,
                     "Distrusts samples of starting instances; auto does so for the signal cpu.",
                     {{"auto", std::nullopt}, {"true", true}, {"false", false}});
  return metric;
}

// "4 per 15s" or "100% per 1min".
std::optional<RatePolicy> RatePolicyFromText(std::string_view text) {
  const std::optional<std::int64_t> value = ParseWhole(TakeDigits(text));
  text = TrimSpace(text);
  const bool percent = text.starts_with('%');
  text = TrimSpace(text.substr(percent ? 1 : 0));
  if (!value || *value < 1 || *value > kMaxCount || !text.starts_with('/')) return std::nullopt;
  const absl::StatusOr<Duration> period = ParseDuration(text.substr(1));
  if (!period.ok() || *period < std::chrono::seconds(1) || *period > std::chrono::minutes(30))
    return std::nullopt;
  return RatePolicy{.unit = percent ? RatePolicy::Unit::kPercent : RatePolicy::Unit::kInstances,
                    .value = static_cast<int>(*value),
                    .period = *period};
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

DirectionBehavior DeclareDirection(Keys& keys, const std::string& name,
                                   std::string_view usual_window, std::string_view usual_policies) {
  DirectionBehavior direction;
  keys.Declare(name + ".window", direction.window,
               fmt::format("How long a wish to {} must last; none is {}.", name, usual_window),
               {.most = std::chrono::hours(1)});
  keys.DeclareParsed(
      name + ".policies", "none",
      fmt::format("How fast the pool may {}; none is {}.", name, usual_policies),
      "rates with periods of 1s to 30min, such as 4 per 15s, 50% per 1min; or none",
      [&](std::string_view text) { return ParsePolicies(text, direction.policies); });
  keys.DeclareChoice(name + ".select", direction.select, "Which of several policies binds.",
                     {{"most_change", PolicyChoice::kMostChange},
                      {"least_change", PolicyChoice::kLeastChange},
                      {"disabled", PolicyChoice::kDisabled}});
  return direction;
}

bool IsUsualDirection(const DirectionBehavior& direction) {
  return !direction.window && direction.policies.empty() &&
         direction.select == PolicyChoice::kMostChange;
}

std::optional<MetricFallback> DeclareFallback(Keys& keys) {
  using Mode = MetricFallback::Mode;
  MetricFallback fallback;
  std::optional<int> instances;
  keys.Declare("fallback.instances", instances,
               "What a metric that keeps failing asks for; none is no fallback.", kPoolSizeRange);
  keys.Declare("fallback.failure_threshold", fallback.failure_threshold,
               "It applies after more failed rounds in a row than this.");
  keys.DeclareChoice("fallback.mode", fallback.mode, "When the current size is used instead.",
                     {{"static", Mode::kStatic},
                      {"current", Mode::kCurrent},
                      {"current_if_higher", Mode::kCurrentIfHigher},
                      {"current_if_lower", Mode::kCurrentIfLower}});
  if (!instances) return std::nullopt;
  fallback.instances = *instances;
  return fallback;
}

}  // namespace

StrategyPtr DeclareTarget(Keys& keys) {
  TargetOptions options{.metrics = {DeclareMetric(keys)}};
  keys.Declare("tolerance.grow", options.tolerance.grow,
               "How far above its target a metric may be without a change.");
  keys.Declare("tolerance.shrink", options.tolerance.shrink, "How far below.");
  bool has_behavior = true;
  keys.Declare("behavior", has_behavior,
               "False is an autoscaler without a behavior block, so without grow and shrink keys.");
  const ScalingBehavior behavior{
      .grow = DeclareDirection(keys, "grow", "0s", "4 per 15s, 100% per 15s"),
      .shrink = DeclareDirection(keys, "shrink", "5min", "100% per 15s")};
  options.behavior = has_behavior ? std::optional(behavior) : std::nullopt;
  options.fallback = DeclareFallback(keys);
  // From the fields that Target() blames to their keys.
  std::vector<std::pair<std::string, std::string>> renames = {{"metrics[0].", ""}};
  keys.DeclareGroups("also", [&](std::string_view name, Keys& metric) {
    renames.emplace_back(fmt::format("metrics[{}].", renames.size()),
                         fmt::format("also.{}.", name));
    options.metrics.push_back(DeclareMetric(metric));
  });
  const absl::Status status =
      OptionCheck("target")
          .Require(has_behavior ||
                       (IsUsualDirection(behavior.grow) && IsUsualDirection(behavior.shrink)),
                   "behavior", "false", "true for the grow and shrink keys to apply")
          .status();
  if (!status.ok()) return Refused(status);
  StrategyPtr target = Target(std::move(options));
  if (target->Check().ok()) return target;
  return Refused(
      absl::InvalidArgumentError(absl::StrReplaceAll(target->Check().message(), renames)));
}

}  // namespace bellows::internal
