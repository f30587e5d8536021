#include "bellows/strategy/strategy.h"

#include "base/option_check.h"
#include "strategy/refusal.h"

namespace bellows {

StrategyPtr Fixed(int instances) {
  const absl::Status status =
      internal::OptionCheck("fixed").AtLeast("instances", instances, 0).status();
  if (!status.ok()) return internal::Refused(status);
  return MakeStrategy([instances](const Snapshot& /*snapshot*/, const Context& /*context*/) {
    return Proposal::Size(instances, {.reason = Reason::kFixed, .text = "fixed size"});
  });
}

}  // namespace bellows
