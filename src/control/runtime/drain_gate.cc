#include "bellows/control/drain_gate.h"

namespace bellows {

DrainGate::DrainGate() : word_(new Word(0)) {}

DrainGate::~DrainGate() {
  if ((word_->fetch_or(kDestroyed, std::memory_order_acq_rel) & kOutMask) == 0) Free(word_);
}

Instance DrainGate::Describe(Instance instance) const {
  const View gate = view();
  if (gate.closed && instance.state != InstanceState::kFailed) {
    instance.state = InstanceState::kDraining;
  }
  instance.busy_slots = gate.tickets_out;
  instance.jobs_started = gate.tickets_taken;
  return instance;
}

void DrainGate::Free(Word* word) { delete word; }

}  // namespace bellows
