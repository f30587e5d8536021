#include "strategy/recipe.h"

#include <utility>

#include "strategy/refusal.h"

namespace bellows::internal {
namespace {

// Makes one part, around the strategies that it wraps.
class PartMaker {
 public:
  explicit PartMaker(std::vector<StrategyPtr> inner) : inner_(std::move(inner)) {}

  StrategyPtr operator()(const CustomOptions& /*options*/) {
    return Refused(absl::FailedPreconditionError("the strategy is a program's own"));
  }
  StrategyPtr operator()(const FixedOptions& options) { return Fixed(options.instances); }
  StrategyPtr operator()(const BacklogOptions& options) { return Backlog(options); }
  StrategyPtr operator()(const ScheduleOptions& options) { return Schedule(options); }
  StrategyPtr operator()(const TargetOptions& options) { return Target(options); }
  StrategyPtr operator()(const WatermarkOptions& options) { return Watermark(options); }
  StrategyPtr operator()(const BurstOptions& options) { return Burst(options); }
  StrategyPtr operator()(const AdaptiveRecipe& recipe) {
    AdaptiveOptions options = recipe.options;
    options.time_zone = recipe.time_zone;
    return Adaptive(options);
  }
  StrategyPtr operator()(const SpareOptions& options) { return Headroom(options); }
  StrategyPtr operator()(const MaxOptions& /*options*/) { return Max(std::exchange(inner_, {})); }
  StrategyPtr operator()(const StabilizeOptions& options) { return Stabilize(Take(), options); }
  StrategyPtr operator()(const RateLimitOptions& options) { return RateLimit(Take(), options); }
  StrategyPtr operator()(const AlignedOptions& options) { return Aligned(Take(), options); }
  StrategyPtr operator()(const ScaleToZeroOptions& options) { return ScaleToZero(Take(), options); }
  StrategyPtr operator()(const RetiringOptions& /*options*/) { return Retiring(Take()); }

  bool used_all() const { return inner_.empty(); }

 private:
  // Null if there is none, which a combinator refuses.
  StrategyPtr Take() {
    if (inner_.empty()) return nullptr;
    StrategyPtr last = std::move(inner_.back());
    inner_.pop_back();
    return last;
  }

  std::vector<StrategyPtr> inner_;
};

}  // namespace

StrategyPtr MakeFromRecipe(const Recipe& recipe) {
  std::vector<StrategyPtr> inner;
  inner.reserve(recipe.inner.size());
  for (const Recipe& part : recipe.inner) inner.push_back(MakeFromRecipe(part));
  PartMaker maker(std::move(inner));
  StrategyPtr made = std::visit(maker, recipe.options);
  if (maker.used_all()) return made;
  return Refused(absl::InvalidArgumentError("a strategy is given more parts than it can wrap"));
}

}  // namespace bellows::internal
