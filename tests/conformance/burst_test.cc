#include "bellows/rules/burst.h"

#include "conformance/vectors.h"

namespace bellows::conformance::burst_test {

TEST(Conformance, Burst) {
  for (const Json& recorded : ReadCases("burst.jsonl")) {
    const Json& config = recorded.at("config");
    const BurstRuleOptions options = {.target = config.at("target"),
                                      .stable_window = Millis(config.at("stable_window_ms")),
                                      .panic_window = Millis(config.at("panic_window_ms")),
                                      .panic_threshold = config.at("panic_threshold"),
                                      .max_grow_rate = config.at("max_scale_up_rate"),
                                      .max_shrink_rate = config.at("max_scale_down_rate"),
                                      .shrink_delay = Millis(config.at("scale_down_delay_ms")),
                                      .activation_instances = config.at("activation_scale")};
    BurstState state;
    StartBurst(state, config.at("initial_ready"), TimeAt(config.at("start_ms")));
    for (const Json& step : recorded.at("steps")) {
      if (!step.at("sample").is_null()) {
        RecordBurstLoad(options, state, step.at("sample"),
                        TimeAt(step.value("sample_ms", step.at("now_ms"))));
      }
      const std::optional<BurstStep> decided =
          DecideBurst(options, state, step.at("ready"), TimeAt(step.at("now_ms")));
      const Json actual = {{"desired", decided ? Json(decided->instances) : Json()},
                           {"panicking", state.panicking()}};
      EXPECT_TRUE(actual == step.at("expect"))
          << recorded.at("name") << " " << step << " gave " << actual;
    }
  }
}

}  // namespace bellows::conformance::burst_test
