#include "bellows/strategy/strategy.h"

#include "strategy/declarations.h"
#include "strategy/refusal.h"

namespace bellows {

void internal::DeclareOptions(OptionList& list, FixedOptions& options) {
  list.Declare("instances", options.instances, "The size.", kWishedSize);
}

StrategyPtr Fixed(int instances) {
  const absl::Status status =
      internal::CheckOptions("fixed", internal::FixedOptions{instances}).status();
  if (!status.ok()) return internal::Refused(status);
  return MakeStrategy([instances](const Snapshot& /*snapshot*/, const Context& /*context*/) {
    Proposal fixed = Proposal::Size(instances, {.reason = Reason::kFixed, .text = "fixed size"});
    fixed.floor_instances = instances;
    return fixed;
  });
}

}  // namespace bellows
