// What a pool needs beyond its margin once that has proved too small: slots for the backlog that
// will be left when a launch made now is ready, and for a surge that the forecast has yet to show.

#pragma once

#include "bellows/model/time.h"
#include "strategy/adaptive/forecast.h"
#include "strategy/adaptive/meter.h"

namespace bellows::internal::adaptive {

struct Provision {
  // The need that is expected, and the slots that cover it with the margin.
  double need = 0;
  double slots = 0;
  // The mean slots over the coming lead time, given the boots under way.
  double coming_slots = 0;
  // How many times over to provide for the backlog and the surge.
  double backlog_gain = 1;
  double surge_gain = 1;
};

// The slots to add to Provision::slots.
double CatchUpSlots(const Sample& sample, const Outlook& outlook, const Provision& provision,
                    Seconds wait);

}  // namespace bellows::internal::adaptive
