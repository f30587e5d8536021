#include "bellows/testing/matchers.h"

#include <string>

#include "testing/described_matcher.h"

namespace bellows::testing {
namespace {
using OnDecision = internal::DescribedMatcher<Decision>;
}  // namespace

DecisionMatcher Grows() { return OnDecision("grows", &Decision::grows); }
DecisionMatcher Shrinks() { return OnDecision("shrinks", &Decision::shrinks); }
DecisionMatcher Holds() { return OnDecision("holds", &Decision::holds); }
DecisionMatcher IsBlind() { return OnDecision("is blind", &Decision::blind); }

DecisionMatcher GrowsTo(int instances) {
  return OnDecision("grows to " + std::to_string(instances), [=](const Decision& decision) {
    return decision.grows() && decision.target_instances == instances;
  });
}

DecisionMatcher ShrinksTo(int instances) {
  return OnDecision("shrinks to " + std::to_string(instances), [=](const Decision& decision) {
    return decision.shrinks() && decision.target_instances == instances;
  });
}

DecisionMatcher HoldsAt(int instances) {
  return OnDecision("holds at " + std::to_string(instances), [=](const Decision& decision) {
    return decision.holds() && decision.target_instances == instances;
  });
}

DecisionMatcher Wants(int instances) {
  return OnDecision("wants " + std::to_string(instances), [=](const Decision& decision) {
    return decision.wanted_instances == instances;
  });
}

DecisionMatcher HeldBy(Guard guard) {
  return OnDecision("is held by " + internal::Words(Name(guard)),
                    [=](const Decision& decision) { return decision.held_by == guard; });
}

DecisionMatcher Because(Reason reason) {
  return OnDecision("has the reason " + internal::Words(Name(reason)),
                    [=](const Decision& decision) { return decision.cause.reason == reason; });
}

}  // namespace bellows::testing
