// What the combinators share.

#pragma once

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

// The base of a combinator that changes what one inner strategy proposes.
template <typename Options>
class Wrapper : public Strategy {
 public:
  Wrapper(StrategyPtr inner, Options options)
      : inner_(std::move(inner)), options_(std::move(options)) {}

  // A wrapper with state of its own persists that first.
  void Persist(Archive& archive) override { inner_->Persist(archive); }

 protected:
  StrategyPtr inner_;
  Options options_;
};

// A `Made` around `inner`, or a refusal that names what is wrong with both.
template <typename Made, typename Options>
StrategyPtr Wrap(StrategyPtr inner, Options options, const OptionCheck& check) {
  const absl::Status status = JoinErrors(check.status(), CheckStrategy(inner));
  return MakeOrRefuse<Made>(status, std::move(inner), std::move(options));
}

}  // namespace bellows::internal
