#include "bellows/strategy/context.h"

#include <algorithm>
#include <cmath>

#include "strategy/instance_signals.h"

namespace bellows {
namespace {

Cause MissingCause(std::string_view name) {
  return {.reason = Reason::kMissingData, .text = "{subject} is missing", .subject = name};
}

Cause StaleCause(std::string_view name, Duration age) {
  return {.reason = Reason::kStaleData,
          .text = "{subject} is stale, {} old",
          .facts = {age},
          .subject = name};
}

Cause FutureCause(std::string_view name, Duration age) {
  return {.reason = Reason::kBadSample,
          .text = "{subject} has the impossible age of {}",
          .facts = {age},
          .subject = name};
}

int BusyInstances(const Snapshot& snapshot, const Context& context) {
  int busy = 0;
  for (std::size_t i = 0; i < snapshot.instances.size(); ++i) {
    if (snapshot.instances[i].busy_slots > 0 &&
        TakesWork(internal::StateOfListed(snapshot, context, i))) {
      ++busy;
    }
  }
  return busy;
}

}  // namespace

Reading<Load> ReadLoad(const Snapshot& snapshot, const Context& context) {
  Reading<Load> reading;
  if (!snapshot.load) {
    reading.problem = MissingCause("load");
  } else if (snapshot.load->age > context.max_signal_age) {
    reading.problem = StaleCause("load", snapshot.load->age);
  } else if (snapshot.load->age < -context.max_signal_age) {
    reading.problem = FutureCause("load", snapshot.load->age);
  } else {
    Load& load = reading.value.emplace(*snapshot.load);
    if (context.totals_in_doubt) load.totals.reset();
    load.busy_slots = internal::Excess(load.busy_slots, context.draining_busy_slots);
    if (!load.busy_instances && !snapshot.instances.empty()) {
      load.busy_instances = BusyInstances(snapshot, context);
    }
  }
  return reading;
}

Reading<double> ReadSignal(std::span<const Signal> signals, std::string_view name,
                           const Context& context) {
  const auto signal = std::ranges::find(signals, name, &Signal::name);
  if (signal == signals.end()) return {.problem = MissingCause(name)};
  if (signal->age > context.max_signal_age) return {.problem = StaleCause(name, signal->age)};
  if (signal->age < -context.max_signal_age) return {.problem = FutureCause(name, signal->age)};
  if (!std::isfinite(signal->value)) {
    return {.problem = internal::BadSampleCause(name, signal->value)};
  }
  return {.value = signal->value};
}

}  // namespace bellows
