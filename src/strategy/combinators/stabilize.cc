#include <algorithm>
#include <utility>

#include "bellows/rules/stabilization.h"
#include "bellows/strategy/archive.h"
#include "bellows/strategy/combinators.h"
#include "strategy/combinators/wrapper.h"
#include "strategy/declarations.h"

namespace bellows {
namespace {

class StabilizeStrategy final : public internal::Wrapper<StabilizeOptions> {
 public:
  using Wrapper::Wrapper;

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    Proposal proposal = inner_.Propose(snapshot, context);
    const Time now = context.now.steady;
    if (context.after_gap) sized_at_.reset();
    if (proposal.kind != Proposal::Kind::kSize) {
      // Once the window holds nothing, it must be seen afresh.
      if (sized_at_ && Elapsed(*sized_at_, now) >= options_.shrink_window) sized_at_.reset();
      return proposal;
    }
    if (!sized_at_) wishes_.Note(now, context.current_instances);
    sized_at_ = now;
    const internal::WishHistory::Range range =
        wishes_.Advance(now, proposal.instances, options_.grow_window, options_.shrink_window);
    return proposal.HoldAt(std::clamp(context.current_instances, range.lowest, range.highest),
                           Guard::kStabilization);
  }

  void Persist(Archive& archive) override {
    archive.Begin("stabilize", 1);
    archive(wishes_, sized_at_);
    inner_.Persist(archive);
  }

 private:
  internal::WishHistory wishes_;
  // When the inner strategy last proposed a size.
  std::optional<Time> sized_at_;
};

}  // namespace

void internal::DeclareOptions(OptionList& list, StabilizeOptions& options) {
  list.Declare("grow_window", options.grow_window, "How long a wish to grow must last.");
  list.Declare("shrink_window", options.shrink_window, "How long a wish to shrink must last.");
}

StrategyPtr Stabilize(StrategyPtr strategy, const StabilizeOptions& options) {
  return internal::Wrap<StabilizeStrategy>(std::move(strategy), options,
                                           internal::CheckOptions("stabilize", options));
}

}  // namespace bellows
