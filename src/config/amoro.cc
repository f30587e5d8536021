#include "bellows/config/amoro.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <optional>
#include <set>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "bellows/config/values.h"
#include "bellows/model/count.h"

namespace bellows {
namespace {

using AmoroKind = AmoroError::Kind;

constexpr std::string_view kAmoroEnabled = "dynamic-allocation.enabled";
constexpr std::string_view kAmoroMin = "dynamic-allocation.min-parallelism";
constexpr std::string_view kAmoroOldMin = "min-parallelism";
constexpr std::string_view kAmoroMax = "dynamic-allocation.max-parallelism";
constexpr std::string_view kAmoroUnit = "dynamic-allocation.executor-parallelism";
constexpr std::string_view kAmoroBacklog = "dynamic-allocation.scheduler-backlog-timeout";
constexpr std::string_view kAmoroSustained = "dynamic-allocation.sustained-backlog-timeout";
constexpr std::string_view kAmoroIdle = "dynamic-allocation.executor-idle-timeout";
constexpr std::string_view kAmoroCooldown = "dynamic-allocation.scale-down-cooldown";
constexpr std::string_view kAmoroDrain = "dynamic-allocation.drain-timeout";
constexpr int kAmoroMostSlots = 1024;

std::optional<Duration> AmoroUnit(std::string_view name) {
  constexpr std::string_view kKnownToAmoro =
      "d day days h hour hours min minute minutes s sec secs second seconds ms milli millis "
      "millisecond milliseconds \u00B5s micro micros microsecond microseconds ns nano nanos "
      "nanosecond nanoseconds";
  if (name.empty()) return std::chrono::milliseconds(1);
  const bool known = std::ranges::count(internal::SplitList(kKnownToAmoro, " "), name) > 0;
  return known ? internal::DurationUnitNamed(name) : std::nullopt;
}

// In whole milliseconds, as Amoro uses it.
std::optional<Duration> AmoroDuration(std::string_view text) {
  const std::optional<std::int64_t> count = internal::ParseWhole(internal::TakeDigits(text));
  const std::optional<Duration> unit = AmoroUnit(internal::LowerAscii(internal::TrimSpace(text)));
  if (!count || !unit || *count > Duration::max() / *unit) return std::nullopt;
  return std::chrono::floor<std::chrono::milliseconds>(*count * *unit);
}

class AmoroImporter {
 public:
  explicit AmoroImporter(const std::map<std::string, std::string>& properties)
      : properties_(properties) {}

  AmoroImport Import(const AmoroOptions& options) && {
    Parse();
    if (result_.enabled) {
      Require(!options.external, AmoroKind::kExternalPool, kAmoroEnabled, "true",
              "false for a group whose optimizers are launched by someone else");
      CheckSlots();
      CheckTimeouts();
    }
    Warn();
    return std::move(result_);
  }

 private:
  std::optional<std::string_view> Find(std::string_view key) const {
    const auto found = properties_.find(std::string(key));
    if (found == properties_.end()) return std::nullopt;
    return internal::TrimSpace(found->second);
  }

  // A key gets one error at most, since a second would follow from the first.
  void Require(bool condition, AmoroKind kind, std::string_view key, std::string_view value,
               std::string_view allowed) {
    if (condition || !blamed_.insert(key).second) return;
    result_.errors.push_back(
        {.kind = kind,
         .key = std::string(key),
         .message = fmt::format("{} is {}, but must be {}", key, value, allowed)});
  }

  std::optional<int> ReadInteger(std::string_view key) {
    const std::optional<std::string_view> text = Find(key);
    if (!text) return std::nullopt;
    const std::optional<std::int64_t> value = internal::ParseWhole(*text);
    const bool fits =
        value && *value >= std::numeric_limits<int>::min() && *value <= internal::kMaxCount;
    Require(fits, AmoroKind::kBadInteger, key, internal::QuotedText(*text),
            "a whole number that fits 32 bits");
    return fits ? std::optional(static_cast<int>(*value)) : std::nullopt;
  }

  Duration ReadDuration(std::string_view key, Duration usual) {
    const std::optional<std::string_view> text = Find(key);
    if (!text) return usual;
    const std::optional<Duration> value = AmoroDuration(*text);
    Require(value.has_value(), AmoroKind::kBadDuration, key, internal::QuotedText(*text),
            "a whole number of d, h, min, s or ms, such as 5min, and under 292 years");
    return value.value_or(usual);
  }

  void Parse() {
    using namespace std::chrono_literals;
    const std::string_view flag = Find(kAmoroEnabled).value_or("false");
    result_.enabled = internal::LowerAscii(flag) == "true";
    Require(result_.enabled || internal::LowerAscii(flag) == "false", AmoroKind::kBadFlag,
            kAmoroEnabled, internal::QuotedText(flag), "true or false");

    PoolOptions& pool = result_.pool;
    pool.min_slots = ReadInteger(Find(kAmoroMin) ? kAmoroMin : kAmoroOldMin).value_or(0);
    pool.max_slots = ReadInteger(kAmoroMax);
    pool.slots_per_instance = ReadInteger(kAmoroUnit).value_or(1);
    // Amoro bounds slots alone, and every instance has at least one.
    pool.max_instances = static_cast<int>(
        std::clamp<std::int64_t>(pool.max_slots.value_or(kMaxPoolInstances), 0, kMaxPoolInstances));

    result_.backlog = {.backlog_timeout = ReadDuration(kAmoroBacklog, 1min),
                       .sustained_timeout = ReadDuration(kAmoroSustained, 30s),
                       .quiet_timeout = 0s,
                       .idle_timeout = ReadDuration(kAmoroIdle, 5min),
                       .cooldown = ReadDuration(kAmoroCooldown, 1min),
                       .max_shrink_instances = 1};
    pool.drain_timeout = ReadDuration(kAmoroDrain, 15min);
    // Amoro has no key for this.
    pool.boot_timeout = 3min;
    pool.interval = result_.backlog.sustained_timeout;
  }

  void CheckSlots() {
    const std::int64_t min = result_.pool.min_slots;
    const std::int64_t max = result_.pool.max_slots.value_or(internal::kMaxCount);
    const std::int64_t unit = result_.pool.slots_per_instance;
    const auto require = [&](bool condition, AmoroKind kind, std::string_view key,
                             std::int64_t value, const std::string& allowed) {
      Require(condition, kind, key, std::to_string(value), allowed);
    };
    Require(result_.pool.max_slots.has_value(), AmoroKind::kMaxRequired, kAmoroMax, "missing",
            "set when scaling is enabled");
    require(min >= 0, AmoroKind::kMinNegative, kAmoroMin, min, "at least 0");
    require(max >= min, AmoroKind::kMaxBelowMin, kAmoroMax, max,
            fmt::format("at least the minimum, {}", min));
    require(max <= kAmoroMostSlots, AmoroKind::kMaxAboveLimit, kAmoroMax, max,
            fmt::format("at most {}", kAmoroMostSlots));
    require(unit >= 1, AmoroKind::kUnitBelowOne, kAmoroUnit, unit, "at least 1");
    if (blamed_.contains(kAmoroMax)) return;
    require(unit <= max, AmoroKind::kUnitAboveMax, kAmoroUnit, unit,
            fmt::format("at most the maximum, {}", max));
    if (blamed_.contains(kAmoroUnit)) return;
    require(internal::CeilDiv(min, unit) * unit <= max, AmoroKind::kFloorUnreachable, kAmoroMin,
            min,
            fmt::format("at most {}, which is all that instances of {} slots reach within {}",
                        max / unit * unit, unit, max));
  }

  void CheckTimeouts() {
    const BacklogOptions& backlog = result_.backlog;
    Require(backlog.idle_timeout >= std::chrono::seconds(30), AmoroKind::kIdleTooShort, kAmoroIdle,
            DurationText(backlog.idle_timeout), "at least 30s");
    for (const auto& [key, value] : {std::pair(kAmoroBacklog, backlog.backlog_timeout),
                                     std::pair(kAmoroSustained, backlog.sustained_timeout),
                                     std::pair(kAmoroCooldown, backlog.cooldown),
                                     std::pair(kAmoroDrain, *result_.pool.drain_timeout)}) {
      Require(value > Duration::zero(), AmoroKind::kNotPositive, key, "under 1ms", "at least 1ms");
    }
    if (blamed_.contains(kAmoroIdle)) return;
    Require(backlog.sustained_timeout <= backlog.idle_timeout / 2,
            AmoroKind::kSustainedAboveHalfIdle, kAmoroSustained,
            DurationText(backlog.sustained_timeout),
            "at most half the idle timeout, " + DurationText(backlog.idle_timeout / 2));
  }

  void Warn() {
    constexpr std::string_view kPrefix = "dynamic-allocation.";
    std::vector<std::string> known;
    std::vector<std::string> typed;
    for (const std::string_view key :
         {kAmoroEnabled, kAmoroMin, kAmoroMax, kAmoroUnit, kAmoroBacklog, kAmoroSustained,
          kAmoroIdle, kAmoroCooldown, kAmoroDrain}) {
      known.emplace_back(key);
      typed.push_back(internal::NormalKey(key.substr(kPrefix.size())));
    }
    for (const auto& property : properties_) {
      const std::string& key = property.first;
      if (std::find(known.begin(), known.end(), key) != known.end()) continue;
      if (key == kAmoroOldMin) {
        result_.warnings.push_back(fmt::format("{} is deprecated; use {}", key, kAmoroMin));
        continue;
      }
      const std::string normal = internal::NormalKey(key);
      const std::size_t dot = normal.find('.', kPrefix.size() / 2);
      const bool prefixed =
          dot != std::string::npos &&
          internal::NearestWord(normal.substr(0, dot + 1), {internal::NormalKey(kPrefix)});
      const std::optional<std::size_t> nearest =
          internal::NearestWord(prefixed ? normal.substr(dot + 1) : normal, typed);
      // A group has properties of other kinds too.
      if (!prefixed && !nearest) continue;
      result_.warnings.push_back(
          fmt::format("{} is not a key, and is ignored{}", internal::QuotedText(key),
                      nearest ? fmt::format("; did you mean \"{}\"?", known[*nearest]) : ""));
    }
  }

  const std::map<std::string, std::string>& properties_;
  std::set<std::string_view> blamed_;
  AmoroImport result_;
};

}  // namespace

absl::Status AmoroImport::status() const {
  std::string message;
  for (const AmoroError& error : errors) message += (message.empty() ? "" : "\n") + error.message;
  return errors.empty() ? absl::OkStatus() : absl::InvalidArgumentError(message);
}

AmoroImport ImportAmoro(const std::map<std::string, std::string>& properties,
                        const AmoroOptions& options) {
  return AmoroImporter(properties).Import(options);
}

}  // namespace bellows
