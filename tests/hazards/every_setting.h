// Runs a story with each strategy that follows the load, on each kind of pool.

#pragma once

#include <algorithm>
#include <vector>

#include "closed_loop/built_ins.h"
#include "support/rig.h"

namespace bellows::hazards {

using namespace std::chrono_literals;
using support::CountRig;
using support::InstanceRig;
using testing::Call;
using Kind = Event::Kind;
using MakeOne = std::function<StrategyPtr()>;

inline const std::vector<built_ins::Named<StrategyPtr()>> kLoadFollowers = {
    {"backlog", [] { return Backlog(); }},
    {"target", [] { return Target(); }},
    {"watermark",
     [] { return Watermark({.signal = "", .layout = DataLayout::kLocal, .settle_time = 0s}); }},
    {"burst", [] { return Burst(); }},
    {"adaptive", [] { return Adaptive(); }},
};

inline void WithEachStrategy(const std::function<void(const MakeOne&)>& story) {
  for (const auto& [name, make] : kLoadFollowers) {
    SCOPED_TRACE(name);
    story(make);
  }
}

// `story` is a lambda with a template parameter for the rig.
template <typename Story>
void OnEachPool(Story story) {
  {
    SCOPED_TRACE("a count");
    story.template operator()<CountRig>();
  }
  SCOPED_TRACE("instances");
  story.template operator()<InstanceRig>();
}

template <typename Story>
void InEverySetting(Story story) {
  WithEachStrategy([&](const MakeOne& make) {
    OnEachPool([&]<typename Rig>() { story.template operator()<Rig>(make); });
  });
}

inline int Peak(const std::vector<Decision>& decisions) {
  return std::ranges::max(decisions, {}, &Decision::target_instances).target_instances;
}

inline int Trough(const std::vector<Decision>& decisions) {
  return std::ranges::min(decisions, {}, &Decision::target_instances).target_instances;
}

inline int Changes(const std::vector<Decision>& decisions) {
  return static_cast<int>(decisions.size()) -
         static_cast<int>(std::ranges::count_if(decisions, &Decision::holds));
}

// A new process takes over from saved state. The old one dies, or has been stopped.
template <typename Rig>
void Restart(Rig& rig, StrategyPtr strategy, Duration downtime = {}) {
  const std::string state = rig.controller->Save().value();
  PoolOptions options = rig.controller->options();
  PoolOptions dying = options;
  dying.keep_drains_on_stop = true;
  ASSERT_TRUE(rig.controller->Update(dying).ok());
  rig.controller = Controller::Create(options, std::move(strategy), rig.pool, rig.sink).value();
  rig.pool->Advance(downtime);
  ASSERT_EQ(rig.controller->Restore(state), absl::OkStatus());
}

}  // namespace bellows::hazards
