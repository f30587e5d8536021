// Any bytes give either a printable error, or an autoscaler that a planner accepts and can run.

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "bellows/adapters/kubernetes/hpa.h"
#include "bellows/control/planner.h"
#include "bellows/model/explain.h"

namespace bellows::hpa_fuzzer {

void Require(bool condition) {
  if (!condition) std::abort();
}

void Read(std::string_view text, kubernetes::HpaInput input) {
  const absl::StatusOr<kubernetes::Hpa> hpa = kubernetes::ParseHpa(text, {.input = input});
  if (!hpa.ok()) {
    std::string message(hpa.status().message());
    std::erase(message, '\n');
    Require(!message.empty() && internal::Printable(message) == message);
    return;
  }
  for (const std::string& note : hpa->notes) Require(internal::Printable(note) == note);
  Require(!hpa->target.metrics.empty());

  absl::StatusOr<Planner> planner =
      Planner::Create({.min_instances = hpa->min_instances, .max_instances = hpa->max_instances},
                      Target(hpa->target));
  Require(planner.ok());
  Plan plan;
  Require(planner->Next({.requested_instances = 3, .load = Load{.queued = 50}}, {}, plan).ok());
  Require(plan.decision.target_instances >= hpa->min_instances &&
          plan.decision.target_instances <= hpa->max_instances);
}

}  // namespace bellows::hpa_fuzzer

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using bellows::kubernetes::HpaInput;
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  for (const HpaInput input : {HpaInput::kSignals, HpaInput::kLoad}) {
    bellows::hpa_fuzzer::Read(text, input);
  }
  return 0;
}
