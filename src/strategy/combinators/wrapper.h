// What the combinators share.

#pragma once

#include <memory>
#include <string>
#include <utility>

#include "base/option_check.h"
#include "bellows/strategy/strategy.h"
#include "strategy/refusal.h"

namespace bellows::internal {

inline absl::Status JoinErrors(const absl::Status& first, const absl::Status& second) {
  if (first.ok() || second.ok()) return first.ok() ? second : first;
  return {first.code(), std::string(first.message()) + "; " + std::string(second.message())};
}

// A step on the way down to the raw wish, rather than a size that the pool must keep.
inline bool IsStep(const Proposal& proposal) {
  return proposal.held_by == Guard::kRamp || proposal.held_by == Guard::kRateLimit;
}

// A `Wrapper` around `inner`, or a refusal that names what is wrong with both.
template <typename Wrapper, typename Options>
StrategyPtr Wrap(StrategyPtr inner, Options options, const OptionCheck& check) {
  const absl::Status status = JoinErrors(check.status(), CheckStrategy(inner));
  if (!status.ok()) return Refused(status);
  return std::make_unique<Wrapper>(std::move(inner), std::move(options));
}

}  // namespace bellows::internal
