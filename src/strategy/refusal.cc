#include "strategy/refusal.h"

namespace bellows::internal {
namespace {

class RefusedStrategy final : public Strategy {
 public:
  explicit RefusedStrategy(absl::Status error) : error_(std::move(error)) {}

  Proposal Propose(const Snapshot& /*snapshot*/, const Context& /*context*/) override {
    return Proposal::Unknown({.reason = Reason::kError, .text = "the strategy has bad options"});
  }
  absl::Status Check() const override { return error_; }

 private:
  absl::Status error_;
};

}  // namespace

StrategyPtr Refused(absl::Status error) {
  return std::make_unique<RefusedStrategy>(std::move(error));
}

absl::Status CheckStrategy(const StrategyPtr& strategy) {
  if (!strategy) return absl::InvalidArgumentError("strategy is null, but must be set");
  return strategy->Check();
}

}  // namespace bellows::internal
