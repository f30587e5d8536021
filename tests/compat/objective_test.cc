// What a host tells `adaptive`, and what it is told in return.

#include "bellows/model/objective.h"

#include <gtest/gtest.h>

#include "bellows/model/decision.h"
#include "bellows/model/proposal.h"
#include "bellows/model/snapshot.h"
#include "bellows/strategy/adaptive.h"

namespace compat::objective {

using namespace bellows;

TEST(CompatObjective, KeepsItsFields) {
  constexpr AdaptiveOptions kOptions = {.time_zone = "UTC"};
  const Load load = {
      .totals = LoadTotals{.abandoned = 1}, .busy_instances = 2, .queue_only = false};
  const Proposal proposal = Adaptive(kOptions)->Propose({.load = load}, {});
  const Decision decision = {.objective = proposal.objective};
  const ObjectiveStatus fresh = {
      .forecast_slots = std::nullopt, .late_share = 0, .budget_left = 1, .out_of_reach = false};
  EXPECT_EQ(decision.objective, fresh);
  EXPECT_EQ(Name(Reason::kCalendar), "calendar");
  EXPECT_EQ(static_cast<int>(Reason::kCalendar), 22);
}

}  // namespace compat::objective
