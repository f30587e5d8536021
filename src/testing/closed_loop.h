// A strategy under contract, in control of a fake pool that starts at the light load.

#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "bellows/control/controller.h"
#include "bellows/testing/fake_pool.h"
#include "bellows/testing/strategy_contract.h"

namespace bellows::internal {

// Throws CheckFailure if the strategy is refused, throws or makes an invalid proposal.
class ClosedLoop {
 public:
  ClosedLoop(const testing::StrategyContract& contract, PoolKind kind);

  // Each keeps up its load for `duration`, and returns the decisions made meanwhile.
  std::vector<Decision> Light(Duration duration) {
    return Run(contract_.light_load_instances, duration);
  }
  std::vector<Decision> Heavy(Duration duration) {
    return Run(contract_.heavy_load_instances, duration);
  }

  // Edits later snapshots, after the contract's signals were added. Null stops that.
  void Spoil(const std::function<void(Snapshot&)>& spoil);

  // Throws CheckFailure with `problem`, the kind of pool and the decision's explanation.
  [[noreturn]] void Fail(std::string_view problem, const Decision& decision) const;

  Controller& controller() { return *controller_; }
  int size() const { return pool_->size(); }
  const std::vector<Decision>& decisions() const { return decisions_; }

 private:
  std::vector<Decision> Run(int load_instances, Duration duration);

  const testing::StrategyContract& contract_;
  PoolKind kind_;
  std::shared_ptr<testing::FakeWorkers> pool_;
  std::unique_ptr<Controller> controller_;
  std::vector<Decision> decisions_;
};

}  // namespace bellows::internal
