#include <algorithm>
#include <utility>

#include "bellows/rules/change_log.h"
#include "bellows/rules/target_tracking.h"
#include "bellows/strategy/archive.h"
#include "bellows/strategy/combinators.h"
#include "strategy/combinators/wrapper.h"
#include "strategy/declarations.h"

namespace bellows {
namespace {

// How far a pool of `base` instances may move in one period. A share allows at least one instance,
// or an empty pool could never grow:
//
//   allowance = max(instances, ceil(base x share), 1)
int RateAllowance(std::optional<int> instances, std::optional<double> share, std::int64_t base) {
  if (!instances && !share) return internal::kMaxCount;
  if (!(share > 0)) return instances.value_or(0);
  const double part = internal::CeilProduct(static_cast<double>(base) * share.value_or(0));
  return std::max({instances.value_or(0), internal::CeilToCount(part), 1});
}

class RateLimitStrategy final : public internal::Wrapper<RateLimitOptions> {
 public:
  using Wrapper::Wrapper;

  Proposal Propose(const Snapshot& snapshot, const Context& context) override {
    const int current = std::max(context.current_instances, 0);
    const Time now = context.now.steady;
    // A change dates from the round that asked for it.
    if (last_size_) changes_.Note(last_round_, current - std::max(*last_size_, 0));
    last_size_ = current;
    last_round_ = now;
    changes_.Expire(now, options_.period);

    Proposal proposal = inner_.Propose(snapshot, context);
    if (proposal.kind != Proposal::Kind::kSize) return proposal;
    const internal::ChangeLog::Totals recent = changes_.Within(now, options_.period);
    const std::int64_t base = current - recent.added + recent.removed;
    const std::int64_t up = internal::Excess(
        RateAllowance(options_.grow_instances, options_.grow_share, base), recent.added);
    const std::int64_t down = internal::Excess(
        RateAllowance(options_.shrink_instances, options_.shrink_share, base), recent.removed);
    return proposal.HoldAt(std::clamp(proposal.instances, internal::ToCount(current - down),
                                      internal::ToCount(current + up)),
                           Guard::kRateLimit);
  }

  void Persist(Archive& archive) override {
    archive.Begin("rate_limit", 1);
    archive(changes_, last_size_, last_round_);
    inner_.Persist(archive);
  }

 private:
  internal::ChangeLog changes_;
  std::optional<int> last_size_;
  Time last_round_{};
};

}  // namespace

void internal::DeclareOptions(OptionList& list, RateLimitOptions& options) {
  list.Declare("grow_instances", options.grow_instances, "The most to add in a period.");
  list.Declare("grow_share", options.grow_share,
               "The same as a share of the size. With both, the larger applies.", kAnyShare);
  list.Declare("shrink_instances", options.shrink_instances, "The most to take away in a period.");
  list.Declare("shrink_share", options.shrink_share,
               "The same as a share of the size. With both, the larger applies.", kShareOfWhole);
  list.Declare("period", options.period, "The length of a period.", kPositive);
}

StrategyPtr RateLimit(StrategyPtr strategy, const RateLimitOptions& options) {
  return internal::Wrap<RateLimitStrategy>(std::move(strategy), options,
                                           internal::CheckOptions("rate_limit", options));
}

}  // namespace bellows
