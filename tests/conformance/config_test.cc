#include <map>

#include "bellows/config/amoro.h"
#include "bellows/config/values.h"
#include "conformance/vectors.h"

namespace bellows::conformance::config_test {

using Kind = AmoroError::Kind;

AmoroImport Import(const Json& recorded) {
  return ImportAmoro(recorded.at("config").get<std::map<std::string, std::string>>(),
                     {.external = recorded.at("steps").at(0).value("external", false)});
}

void ExpectValues(const AmoroImport& group, const Json& values) {
  ASSERT_EQ(group.status(), absl::OkStatus());
  const Json& max_slots = values.at("max_slots");
  EXPECT_EQ(group.enabled, values.at("enabled").get<bool>());
  EXPECT_EQ(group.pool.min_slots, values.at("min_slots").get<int>());
  EXPECT_EQ(group.pool.max_slots,
            max_slots.is_null() ? std::nullopt : std::optional(max_slots.get<std::int64_t>()));
  EXPECT_EQ(group.pool.slots_per_instance, values.at("slots_per_instance").get<int>());
  EXPECT_EQ(group.pool.interval, Millis(values.at("sustained_timeout_ms")));
  EXPECT_EQ(group.pool.drain_timeout, Millis(values.at("drain_timeout_ms")));
  EXPECT_EQ(group.backlog.backlog_timeout, Millis(values.at("backlog_timeout_ms")));
  EXPECT_EQ(group.backlog.sustained_timeout, Millis(values.at("sustained_timeout_ms")));
  EXPECT_EQ(group.backlog.idle_timeout, Millis(values.at("idle_timeout_ms")));
  EXPECT_EQ(group.backlog.cooldown, Millis(values.at("cooldown_ms")));
  EXPECT_EQ(group.backlog.max_shrink_instances, 1);
  if (!group.enabled) return;
  EXPECT_EQ(Check(group.pool), absl::OkStatus());
  EXPECT_EQ(Backlog(group.backlog)->Check(), absl::OkStatus());
}

TEST(Conformance, BacklogConfig) {
  const std::map<std::string, Kind> kinds = {
      {"bad_integer", Kind::kBadInteger},
      {"bad_duration", Kind::kBadDuration},
      {"external_pool", Kind::kExternalPool},
      {"max_required", Kind::kMaxRequired},
      {"min_negative", Kind::kMinNegative},
      {"max_below_min", Kind::kMaxBelowMin},
      {"max_above_limit", Kind::kMaxAboveLimit},
      {"unit_below_one", Kind::kUnitBelowOne},
      {"unit_above_max", Kind::kUnitAboveMax},
      {"floor_unreachable", Kind::kFloorUnreachable},
      {"idle_too_short", Kind::kIdleTooShort},
      {"not_positive", Kind::kNotPositive},
      {"sustained_above_half_idle", Kind::kSustainedAboveHalfIdle}};
  for (const Json& recorded : ReadCases("backlog_config.jsonl")) {
    SCOPED_TRACE(recorded.at("name").dump());
    const AmoroImport group = Import(recorded);
    const Json& expect = recorded.at("steps").at(0).at("expect");
    EXPECT_EQ(group.pool.min_slots, expect.at("keeper_floor").get<int>());
    if (expect.at("accepted").get<bool>()) {
      ExpectValues(group, expect.at("values"));
      continue;
    }
    ASSERT_FALSE(group.errors.empty());
    EXPECT_EQ(group.errors[0].key, expect.at("key").get<std::string>());
    EXPECT_EQ(group.errors[0].kind, kinds.at(expect.at("rule")));
    EXPECT_EQ(group.enabled, expect.at("config_invalid").get<bool>());
  }
}

TEST(Conformance, BacklogConfigQuirksGetTheSaneAnswer) {
  // Unset: accepted, and enabled.
  const std::map<std::string, std::optional<Kind>> sane = {
      {"flag/4", Kind::kBadFlag},     {"flag/5", Kind::kBadFlag},
      {"flag/6", std::nullopt},       {"flag/7", Kind::kBadFlag},
      {"padded/0", std::nullopt},     {"padded/1", std::nullopt},
      {"half_edge/4", std::nullopt},  {"tiny/0", Kind::kNotPositive},
      {"tiny/1", Kind::kNotPositive}, {"huge/1", Kind::kBadDuration},
      {"huge/2", Kind::kBadDuration}, {"wide_digits/0", Kind::kBadInteger}};
  std::size_t seen = 0;
  for (const Json& recorded : ReadAllCases("backlog_config.jsonl")) {
    const auto answer = sane.find(recorded.at("name"));
    if (!recorded.contains("quirk") || answer == sane.end()) continue;
    SCOPED_TRACE(answer->first);
    ++seen;
    const AmoroImport group = Import(recorded);
    EXPECT_EQ(group.errors.empty() ? std::nullopt : std::optional(group.errors[0].kind),
              answer->second);
    EXPECT_TRUE(group.enabled || answer->second);
  }
  // Other recordings have other quirks.
  if (std::getenv("BELLOWS_VECTORS") == nullptr) {
    EXPECT_EQ(seen, sane.size());
  }
}

TEST(Conformance, Quantities) {
  int replayed = 0;
  for (const Json& recorded : ReadCases("target_tracking.jsonl")) {
    if (recorded.at("group") != "quantity") continue;
    for (const std::string field : {"target", "value"}) {
      const Json& metric = recorded.at("metrics").at(0);
      const std::string text = metric.at(field + "_text");
      const std::int64_t milli = metric.at(field + "_milli");
      EXPECT_EQ(ParseKubernetesMilli(text).value_or(-1), milli) << text;
      EXPECT_NEAR(ParseQuantity(text).value_or(-1) * 1000, static_cast<double>(milli), 1) << text;
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace bellows::conformance::config_test
