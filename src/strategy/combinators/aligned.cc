#include <algorithm>
#include <utility>

#include "bellows/strategy/combinators.h"
#include "strategy/combinators/wrapper.h"
#include "strategy/declarations.h"

namespace bellows {
namespace {

class AlignedStrategy final : public internal::Wrapper<AlignedOptions> {
 public:
  using Wrapper::Wrapper;

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    Proposal proposal = inner_.Propose(snapshot, context);
    if (proposal.kind != Proposal::Kind::kSize || proposal.instances <= 0) return proposal;
    // An instance beyond the units has nothing to work on.
    const int most = options_.mode == AlignmentMode::kOff ? internal::kMaxCount : options_.units;
    return proposal.HoldAt(std::min(SizeFor(proposal, snapshot, context), most), Guard::kAlignment);
  }

 private:
  int SizeFor(const Proposal& proposal, const Snapshot& snapshot, const Context& context) const {
    const int current = context.current_instances;
    if (proposal.instances == current) return current;
    int size = AlignedSize(proposal.instances, context);
    if (proposal.instances < current && size >= current) {
      // A strategy that goes down in small steps would have each one rounded back up for ever.
      const int lowest =
          std::max(proposal.wanted_instances, snapshot.data_floor_instances.value_or(0));
      size = internal::IsStep(proposal) ? NextBelow(lowest, context) : current;
    } else if (proposal.instances > current) {
      size = std::max(size, current);
    }
    return size;
  }

  int AlignedSize(int target, const Context& context) const {
    return Align({.current = context.current_instances,
                  .target = target,
                  .units = options_.units,
                  .min_parallelism = context.min_instances,
                  .max_parallelism = context.max_instances,
                  .mode = options_.mode})
        .parallelism;
  }

  // The largest aligned size from `lowest` up to below the current one, or else the current one.
  int NextBelow(int lowest, const Context& context) const {
    const int current = context.current_instances;
    int found = lowest <= 0 ? 0 : current;
    for (int low = std::max(lowest, 1), high = current - 1; low <= high;) {
      const int middle = low + (high - low) / 2;
      const int size = AlignedSize(middle, context);
      if (size >= current) {
        high = middle - 1;
      } else {
        if (size >= lowest) found = size;
        low = middle + 1;
      }
    }
    return found;
  }
};

}  // namespace

void internal::DeclareOptions(OptionList& list, AlignedOptions& options) {
  list.Declare("units", options.units, "The partitions or shards that the instances share.",
               kFromOne);
  list.DeclareChoice("mode", options.mode,
                     "The first is the best; the others answer as Flink does.",
                     {{"optimal", AlignmentMode::kOptimal},
                      {"divisor_or_shrink", AlignmentMode::kDivisorOrShrink},
                      {"divisor_or_block", AlignmentMode::kDivisorOrBlock},
                      {"lighter_or_block", AlignmentMode::kLighterOrBlock},
                      {"lighter_or_keep", AlignmentMode::kLighterOrKeep},
                      {"divisor_or_keep", AlignmentMode::kDivisorOrKeep},
                      {"off", AlignmentMode::kOff}});
}

StrategyPtr Aligned(StrategyPtr strategy, const AlignedOptions& options) {
  return internal::Wrap<AlignedStrategy>(std::move(strategy), options,
                                         internal::CheckOptions("aligned", options));
}

}  // namespace bellows
