#include "strategy/declarations.h"

namespace bellows {

void internal::DeclareOptions(OptionList& list, AdaptiveOptions& options) {
  list.Declare("objective.wait", options.objective.wait,
               "A job is late if it waits longer than this.");
  list.Declare("objective.late_share", options.objective.late_share,
               "The share of jobs that may be late.", kShareOfWhole);
  list.Declare("boot_time", options.boot_time,
               "From a launch until the instance takes work; none learns it from launches.");
}

}  // namespace bellows
