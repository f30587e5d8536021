// GoogleMock matchers for decisions. A failure prints the decision's explanation:
//
//   EXPECT_THAT(controller->Tick(now), AllOf(GrowsTo(8), HeldBy(Guard::kRateLimit)));
//
//   Expected: (grows to 8) and (is held by rate limit)
//     Actual: hold 4: backlog of 40 for 15s (wanted 44, held by gate)
//
// Threads: any.

#pragma once

#include <gmock/gmock.h>

#include "bellows/model/decision.h"
#include "bellows/model/explain.h"
#include "bellows/model/reason.h"

namespace bellows::testing {

using DecisionMatcher = ::testing::Matcher<const Decision&>;

DecisionMatcher Grows();
DecisionMatcher GrowsTo(int instances);
DecisionMatcher Shrinks();
DecisionMatcher ShrinksTo(int instances);
DecisionMatcher Holds();
DecisionMatcher HoldsAt(int instances);

// The strategy's raw wish, before any guard.
DecisionMatcher Wants(int instances);
DecisionMatcher HeldBy(Guard guard);
DecisionMatcher Because(Reason reason);
DecisionMatcher IsBlind();

}  // namespace bellows::testing
